package dev.tenon.benchmarks.peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.tenon.benchmarks.workload.Feed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where each top-level value of a record lies, found in one pass of the streaming parser. The peers
 * know the schema beforehand, so every field has a numbered slot.
 */
final class Fields {
  static final List<String> NAMES =
      Stream.concat(
              Stream.of("ts", "entity"),
              Stream.of(Feed.values()).flatMap(feed -> feed.ownFields().stream()))
          .toList();
  static final int FIRST_OWN_SLOT = 2;

  private static final int TS_SLOT = 0;
  private static final JsonFactory JSON = new JsonFactory();
  private static final Map<String, Integer> SLOTS =
      NAMES.stream().collect(Collectors.toMap(name -> name, NAMES::indexOf));
  private static final List<byte[]> LABELS =
      NAMES.stream().map(name -> (",\"" + name + "\":").getBytes(UTF_8)).toList();

  private final int[] bounds = new int[2 * NAMES.size()];
  private long ts;

  private Fields() {}

  static Fields of(byte[] document) {
    var fields = new Fields();
    try (JsonParser parser = JSON.createParser(document)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; ) {
        int slot = requireNonNull(SLOTS.get(name), name);
        parser.nextToken();
        fields.bounds[2 * slot] = (int) parser.currentTokenLocation().getByteOffset();
        if (slot == TS_SLOT) {
          fields.ts = parser.getLongValue();
        }
        parser.skipChildren();
        // The next token's place gives the value's end without decoding a string to find it.
        name = parser.nextFieldName();
        int next = (int) parser.currentTokenLocation().getByteOffset();
        fields.bounds[2 * slot + 1] = endOfValueBefore(document, next);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return fields;
  }

  private static int endOfValueBefore(byte[] document, int nextToken) {
    int end = nextToken;
    while (document[end - 1] == ',' || document[end - 1] <= ' ') {
      end--;
    }
    return end;
  }

  /** The text {@code ,"name":}. */
  static byte[] label(int slot) {
    return LABELS.get(slot);
  }

  long ts() {
    return ts;
  }

  boolean has(int slot) {
    return start(slot) > 0;
  }

  int start(int slot) {
    return bounds[2 * slot];
  }

  int length(int slot) {
    return bounds[2 * slot + 1] - start(slot);
  }
}
