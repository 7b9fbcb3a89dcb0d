package dev.tenon.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.SplittableRandom;

/** The three topics that describe a customer. Each record also has an entity and a ts. */
public enum Feed {
  PROFILES("name", "email", "age", "active", "city", "bio"),
  ACCOUNTS("plan", "balance", "currency", "contract", "note"),
  VISITS("page", "seconds", "device", "search");

  private static final String[] WORDS =
      """
      amber basin cedar delta ember fjord grove harbor island juniper kestrel lantern meadow north \
      orchard pebble quarry river summit timber upland valley willow yarrow zephyr anchor bridge \
      copper dune elm fern granite"""
          .split(" ");
  private static final String[] CURRENCIES = {"EUR", "USD", "JPY", "BRL"};
  private static final int LENGTH_SPREAD_BYTES = 8;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> ownFields;

  Feed(String... ownFields) {
    this.ownFields = List.of(ownFields);
  }

  /** The fields that no other feed has. */
  public List<String> ownFields() {
    return ownFields;
  }

  /** A record of about {@code bytes} bytes: its last field is free text that fills it up. */
  byte[] document(String id, long ts, int bytes) {
    var random = new SplittableRandom(ts);
    var json = new StringBuilder(bytes + 32);
    json.append("{\"entity\":{\"id\":\"").append(id).append("\",\"kind\":\"customer\"}");
    json.append(",\"ts\":").append(ts);
    List<Object> values = values(random);
    for (int i = 0; i < values.size(); i++) {
      String quote = values.get(i) instanceof String ? "\"" : "";
      json.append(",\"").append(ownFields.get(i)).append("\":");
      json.append(quote).append(values.get(i)).append(quote);
    }
    json.append(",\"").append(ownFields.get(values.size())).append("\":\"");
    int spread = random.nextInt(-LENGTH_SPREAD_BYTES, LENGTH_SPREAD_BYTES + 1);
    int end = Math.max(json.length(), bytes - "\"}".length() + spread);
    while (json.length() < end) {
      json.append(word(random)).append(' ');
    }
    json.setLength(end);
    return json.append("\"}").toString().getBytes(UTF_8);
  }

  private List<Object> values(SplittableRandom random) {
    return switch (this) {
      case PROFILES ->
          List.of(
              word(random) + " " + word(random),
              word(random) + random.nextInt(10_000) + "@example.com",
              random.nextInt(18, 90),
              random.nextBoolean(),
              word(random));
      case ACCOUNTS ->
          List.of(
              word(random),
              random.nextInt(10_000_000) / 100.0,
              CURRENCIES[random.nextInt(CURRENCIES.length)],
              Long.toHexString(random.nextLong()));
      case VISITS ->
          List.of(
              "/" + word(random) + "/" + word(random) + "/" + random.nextInt(100_000),
              random.nextInt(3_600),
              word(random) + "-" + random.nextInt(20));
    };
  }

  static String word(SplittableRandom random) {
    return WORDS[random.nextInt(WORDS.length)];
  }
}
