package dev.tenon.rollup.function;

import dev.tenon.rollup.expression.Arguments;
import dev.tenon.rollup.expression.ScalarFunction;
import dev.tenon.rollup.json.Json;
import dev.tenon.rollup.value.Value;
import java.util.List;

/** Functions of points and shapes. */
final class GeographyFunctions {
  static final List<ScalarFunction> ALL =
      List.of(
          ScalarFunction.of(
              "ST_GEOGPOINT(longitude, latitude)",
              "The point at those degrees.",
              GeographyFunctions::makePoint));

  private GeographyFunctions() {}

  private static Value makePoint(Arguments call) {
    Geography.Point point =
        new Geography.Point(call.number(0).toDouble(), call.number(1).toDouble());
    if (!point.isOnEarth()) {
      throw call.invalid(
          Json.excerpt(point.coordinates())
              + " is not on the earth. Longitude comes first, from -180 to 180, then latitude, from -90 to 90.");
    }
    return point.toGeoJson();
  }
}
