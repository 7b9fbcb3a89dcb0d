package dev.tenon.benchmarks.workload;

import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Made-up airports in two topics, spread evenly over the globe between 60° south and north. */
public record Airports(int count) {
  /** In degrees. */
  public record Place(double longitude, double latitude) {}

  public Stream<Message> names() {
    return shuffledIds(1)
        .mapToObj(
            id ->
                message(
                    id,
                    Map.of(
                        "DISPLAY_AIRPORT_NAME", "Airfield " + id,
                        "NAME", "Town " + id / 3 + ": Airfield " + id,
                        "ORIGIN_CITY_NAME", "Town " + id / 3)));
  }

  /** The numbers come as text, so collections have to cast them. */
  public Stream<Message> coordinates() {
    return shuffledIds(2)
        .mapToObj(
            id ->
                message(
                    id,
                    Map.of(
                        "LATITUDE", Double.toString(place(id).latitude()),
                        "LONGITUDE", Double.toString(place(id).longitude()))));
  }

  public Place place(int id) {
    var random = new SplittableRandom(id);
    double band = Math.sin(Math.toRadians(60));
    double latitude = Math.toDegrees(Math.asin(random.nextDouble(-band, band)));
    return new Place(toFiveDecimals(random.nextDouble(-180, 180)), toFiveDecimals(latitude));
  }

  private IntStream shuffledIds(long seed) {
    return Arrays.stream(KeyOrder.SHUFFLED.draw(count, count, new SplittableRandom(seed)));
  }

  private static Message message(int id, Map<String, String> fields) {
    var document = Json.object().put("ORIGIN_AIRPORT_ID", id);
    new TreeMap<>(fields).forEach(document::put);
    return new Message(Integer.toString(id), Json.bytes(document));
  }

  private static double toFiveDecimals(double degrees) {
    return Math.rint(degrees * 1e5) / 1e5;
  }
}
