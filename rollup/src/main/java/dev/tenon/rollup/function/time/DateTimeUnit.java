package dev.tenon.rollup.function.time;

import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.NearMiss;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.Json;
import dev.tenon.rollup.data.value.IntervalValue;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimestampValue;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The units that time is counted in. */
public enum DateTimeUnit {
  MICROSECOND(0, 1, ChronoUnit.MICROS),
  MILLISECOND(0, 1_000, ChronoUnit.MILLIS),
  SECOND(0, 1_000_000, ChronoUnit.SECONDS),
  MINUTE(0, 60_000_000, ChronoUnit.MINUTES),
  HOUR(0, 3_600_000_000L, ChronoUnit.HOURS),
  DAY(0, TimestampValue.MICROS_PER_DAY, ChronoUnit.DAYS),
  WEEK(0, 7 * TimestampValue.MICROS_PER_DAY, ChronoUnit.WEEKS),
  MONTH(1, 0, ChronoUnit.MONTHS),
  QUARTER(3, 0, ChronoUnit.MONTHS),
  YEAR(12, 0, ChronoUnit.MONTHS);

  private static final List<DateTimeUnit> ALL = List.of(values());

  private static final Map<String, DateTimeUnit> BY_LABEL =
      ALL.stream().collect(Collectors.toMap(DateTimeUnit::label, unit -> unit));

  private final int months;
  private final long micros;
  private final ChronoUnit counted;

  DateTimeUnit(int months, long micros, ChronoUnit counted) {
    this.months = months;
    this.micros = micros;
    this.counted = counted;
  }

  /** In any case, singular or plural. */
  public static DateTimeUnit named(String name) {
    DateTimeUnit usual = BY_LABEL.get(name);
    if (usual != null) {
      return usual;
    }
    boolean plural = name.endsWith("s") || name.endsWith("S");
    String singular = plural ? name.substring(0, name.length() - 1) : name;
    for (DateTimeUnit unit : ALL) {
      if (unit.name().equalsIgnoreCase(singular)) {
        return unit;
      }
    }
    throw unknown(name, ALL.stream().map(DateTimeUnit::label).toList());
  }

  static TenonException unknown(String name, List<String> known) {
    return new TenonException(
        ErrorCode.INVALID_ARGUMENT,
        Json.excerpt(TextValue.of(name))
            + " is not a unit of time. Use one of "
            + String.join(", ", known)
            + "."
            + NearMiss.hint(name, known));
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public IntervalValue times(long amount) {
    return new IntervalValue(
        Math.toIntExact(Math.multiplyExact(amount, months)), Math.multiplyExact(amount, micros));
  }

  /** In UTC. */
  public TimestampValue truncate(TimestampValue time) {
    return compareTo(DAY) <= 0
        ? new TimestampValue(
            Math.subtractExact(time.epochMicros(), Math.floorMod(time.epochMicros(), micros)))
        : TimestampValue.of(truncate(time.toInstant().atZone(ZoneOffset.UTC)).toInstant());
  }

  /** Weeks start on Monday. */
  public ZonedDateTime truncate(ZonedDateTime time) {
    LocalDate day = time.toLocalDate();
    return switch (this) {
      case DAY -> day.atStartOfDay(time.getZone());
      case WEEK -> day.with(DayOfWeek.MONDAY).atStartOfDay(time.getZone());
      case MONTH, QUARTER, YEAR ->
          day.withDayOfMonth(1)
              .minusMonths((day.getMonthValue() - 1) % months)
              .atStartOfDay(time.getZone());
      default -> time.truncatedTo(counted);
    };
  }

  /** How many whole units have passed. */
  public long between(ZonedDateTime start, ZonedDateTime end) {
    return months == 0
        ? Math.subtractExact(
                TimestampValue.of(end.toInstant()).epochMicros(),
                TimestampValue.of(start.toInstant()).epochMicros())
            / micros
        : counted.between(start, end) / months;
  }
}
