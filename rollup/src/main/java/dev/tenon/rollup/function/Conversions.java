package dev.tenon.rollup.function;

import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.DateValue;
import dev.tenon.rollup.data.value.DecimalValue;
import dev.tenon.rollup.data.value.FloatValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Kind;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.Numbers;
import dev.tenon.rollup.data.value.PlainText;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimeText;
import dev.tenon.rollup.data.value.TimeValue;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.data.value.ValueOrder;
import dev.tenon.rollup.function.geo.Shapes;
import dev.tenon.rollup.function.geo.WellKnownText;
import dev.tenon.rollup.function.time.DateSpellings;
import dev.tenon.rollup.function.time.TimeArguments;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What each cast does. Null, or an {@link ArithmeticException}, means that it cannot be done. */
final class Conversions {
  /**
   * Narrower than what the JDK parses, which includes 1f, 0x1p3 and the digits of other scripts.
   */
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?+([0-9]++\\.?+[0-9]*+|\\.[0-9]++)([eE][+-]?+[0-9]++)?+");

  private Conversions() {}

  static @Nullable Value toBoolean(Value value) {
    if (value instanceof TextValue) {
      return switch (word(value)) {
        case "true", "t", "yes", "y", "1" -> BooleanValue.TRUE;
        case "false", "f", "no", "n", "0" -> BooleanValue.FALSE;
        default -> null;
      };
    }
    if (value instanceof NumberValue) {
      return BooleanValue.of(ValueOrder.compare(value, new IntValue(0)) != 0);
    }
    return value instanceof BooleanValue ? value : null;
  }

  static @Nullable Value toInt(Value value) {
    if (value instanceof TimestampValue timestamp) {
      return new IntValue(timestamp.epochMillis());
    }
    NumberValue number = finiteNumber(value);
    return number == null || number instanceof IntValue
        ? number
        : new IntValue(number.toDecimal().setScale(0, RoundingMode.HALF_UP).longValueExact());
  }

  static @Nullable Value toFloat(Value value) {
    if (value instanceof FloatValue) {
      return value;
    }
    NumberValue number = finiteNumber(value);
    if (number != null) {
      double nearest = number.toDouble();
      return Double.isFinite(nearest) ? new FloatValue(nearest) : null;
    }
    return switch (value instanceof TextValue ? word(value) : "") {
      case "nan" -> new FloatValue(Double.NaN);
      case "inf", "+inf", "infinity", "+infinity" -> new FloatValue(Double.POSITIVE_INFINITY);
      case "-inf", "-infinity" -> new FloatValue(Double.NEGATIVE_INFINITY);
      default -> null;
    };
  }

  static @Nullable Value toDecimal(Value value) {
    NumberValue number = finiteNumber(value);
    return number == null ? null : new DecimalValue(number.toDecimal());
  }

  static @Nullable Value toDecimal(Value value, int precision, int scale) {
    NumberValue number = finiteNumber(value);
    if (number == null) {
      return null;
    }
    BigDecimal rounded = number.toDecimal().setScale(scale, RoundingMode.HALF_UP);
    return rounded.precision() <= precision ? new DecimalValue(rounded) : null;
  }

  static @Nullable Value toText(Value value) {
    if (value instanceof BytesValue bytes) {
      return TextValue.orBytes(bytes.toByteArray()) instanceof TextValue text ? text : null;
    }
    return Json.asText(value);
  }

  static @Nullable Value toBytes(Value value) {
    if (value instanceof TextValue text) {
      return new BytesValue(text.array(), text.start(), text.end());
    }
    return value instanceof BytesValue ? value : null;
  }

  static @Nullable TimestampValue toTimestamp(Value value) {
    if (value instanceof NumberValue millis) {
      return TimeArguments.afterEpoch(millis, 1000);
    }
    TimestampValue instant = TimeArguments.instantOf(value);
    ZonedDateTime spelled = instant == null ? dateTime(value) : null;
    return spelled == null ? instant : TimestampValue.of(spelled.toInstant());
  }

  static @Nullable Value toDate(Value value) {
    if (value instanceof DateValue) {
      return value;
    }
    TimestampValue instant = TimeArguments.instantOf(value);
    if (instant != null && !instant.isFinite()) {
      return instant.toDate();
    }
    ZonedDateTime time = dateTime(value);
    return time == null ? null : DateValue.of(time.toLocalDate());
  }

  static @Nullable Value toTime(Value value) {
    if (value instanceof TimeValue) {
      return value;
    }
    TimeValue clock = value instanceof TextValue text ? TimeText.timeOfDay(text) : null;
    ZonedDateTime time = clock == null ? dateTime(value) : null;
    return time == null ? clock : TimeValue.of(time.toLocalTime());
  }

  /** Text is read as JSON. */
  static @Nullable Value toContainer(Value value, Kind kind) {
    try {
      Value read = value instanceof TextValue text ? Json.parse(text.toByteArray()) : value;
      return read.kind() == kind ? read : null;
    } catch (TenonException notJson) {
      return null;
    }
  }

  static @Nullable Value toGeography(Value value) {
    if (value instanceof TextValue) {
      Value geoJson = toContainer(value, Kind.OBJECT);
      return geoJson == null ? WellKnownText.read(value.toString()) : toGeography(geoJson);
    }
    return Shapes.read(value) != null ? value : null;
  }

  /** Text keeps the date and the clock that it was written with; a timestamp is taken in UTC. */
  private static @Nullable ZonedDateTime dateTime(Value value) {
    if (value instanceof TimestampValue timestamp) {
      return timestamp.isFinite() ? timestamp.toInstant().atZone(ZoneOffset.UTC) : null;
    }
    return value instanceof TextValue text ? DateSpellings.dateTime(text) : null;
  }

  private static @Nullable NumberValue finiteNumber(Value value) {
    if (value instanceof NumberValue number) {
      return number.isFinite() ? number : null;
    }
    if (value instanceof TextValue text) {
      NumberValue plain = PlainText.number(text);
      if (plain != null) {
        return plain;
      }
      String trimmed = text.toString().strip();
      return NUMBER.matcher(trimmed).matches() ? Numbers.parse(trimmed) : null;
    }
    return value instanceof BooleanValue ? new IntValue(value.isTrue() ? 1 : 0) : null;
  }

  private static String word(Value text) {
    return text.toString().strip().toLowerCase(Locale.ROOT);
  }
}
