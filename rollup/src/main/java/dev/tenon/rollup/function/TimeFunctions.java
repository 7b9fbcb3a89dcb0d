package dev.tenon.rollup.function;

import static dev.tenon.rollup.expression.ScalarFunction.Trait.VOLATILE;
import static dev.tenon.rollup.function.call.ScalarDeclaration.declare;
import static dev.tenon.rollup.function.call.ScalarDeclaration.scalar;
import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.value.Comparing;
import dev.tenon.rollup.data.value.DateValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.IntervalValue;
import dev.tenon.rollup.data.value.NumberValue;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimeValue;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Arguments;
import dev.tenon.rollup.expression.Samples;
import dev.tenon.rollup.expression.ScalarFunction;
import dev.tenon.rollup.expression.SqlFunction;
import dev.tenon.rollup.function.call.ScalarDeclaration;
import dev.tenon.rollup.function.time.DateTimeUnit;
import dev.tenon.rollup.function.time.Intervals;
import dev.tenon.rollup.function.time.TimeArguments;
import dev.tenon.rollup.function.time.TimeParts;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;

/** Functions of times and intervals. */
final class TimeFunctions {
  private static final ScalarFunction TIMESTAMP_MILLIS =
      fromEpoch("TIMESTAMP_MILLIS", DateTimeUnit.MILLISECOND);
  private static final ScalarFunction UNIX_MILLIS =
      toEpoch("UNIX_MILLIS", DateTimeUnit.MILLISECOND);

  static final List<SqlFunction> ALL =
      declare(
          scalar("CURRENT_TIMESTAMP()", "The time now.", call -> TimestampValue.of(Instant.now()))
              .with(VOLATILE),
          scalar(
                  "NOW()",
                  "The same as CURRENT_TIMESTAMP.",
                  call -> TimestampValue.of(Instant.now()))
              .with(VOLATILE),
          scalar(
                  "CURRENT_DATE([zone])",
                  "Today's date.",
                  call -> DateValue.of(LocalDate.now(TimeArguments.zone(call, 0))))
              .with(VOLATILE),
          scalar(
                  "DATE_TRUNC(unit, time [, zone])",
                  "The start of the unit that holds `time`. Weeks start on Monday, and a date stays a date.",
                  TimeArguments.atInfinity(1, same -> same, TimeFunctions::truncate))
              .startingWithUnit()
              .sample(Samples.TIMESTAMP, "time"),
          scalar(
                  "TIME_BUCKET(interval, time [, origin])",
                  "The start of the bucket that holds `time`, counted from `origin`, by default 1970-01-01. The interval may be text, such as `'15 minutes'`.",
                  TimeArguments.atInfinity(
                      1,
                      end -> requireNonNull(TimeArguments.instantOf(end)),
                      TimeFunctions::bucket))
              .sample(Samples.TIMESTAMP, "time", "origin"),
          scalar(Operators.EXTRACT),
          scalar("DATE_PART(part, time [, zone])", "As EXTRACT, in a zone.", TimeParts::extract)
              .startingWithUnit()
              .sample(Samples.TIMESTAMP, "time"),
          scalar(
                  "DATE_DIFF(unit, start, end)",
                  "How many whole units pass from `start` to `end`.",
                  TimeFunctions::difference)
              .startingWithUnit()
              .sample(Samples.TIMESTAMP, "start", "end"),
          scalar(
                  "CONVERT_TZ(timestamp, from_zone, to_zone)",
                  "What clocks in `to_zone` show when those in `from_zone` show `timestamp`.")
              .sample(Samples.TIMESTAMP, "timestamp")
              .form(
                  "TIMESTAMP, STRING, STRING -> TIMESTAMP",
                  TimeArguments.atInfinity(0, same -> same, TimeFunctions::convertZone)),
          shift("DATE", Samples.DATE, "ADD", 1, TimeFunctions::shiftDate),
          shift("DATE", Samples.DATE, "SUB", -1, TimeFunctions::shiftDate),
          shift("TIME", Samples.TIME, "ADD", 1, TimeFunctions::shiftTime),
          shift("TIME", Samples.TIME, "SUB", -1, TimeFunctions::shiftTime),
          shift("TIMESTAMP", Samples.TIMESTAMP, "ADD", 1, Operators.ADD::apply),
          shift("TIMESTAMP", Samples.TIMESTAMP, "SUB", -1, Operators.ADD::apply),
          scalar(fromEpoch("TIMESTAMP_SECONDS", DateTimeUnit.SECOND)),
          scalar(TIMESTAMP_MILLIS),
          scalar(fromEpoch("TIMESTAMP_MICROS", DateTimeUnit.MICROSECOND)),
          scalar(toEpoch("UNIX_SECONDS", DateTimeUnit.SECOND)),
          scalar(UNIX_MILLIS),
          scalar(toEpoch("UNIX_MICROS", DateTimeUnit.MICROSECOND)),
          scalar("FROM_UNIXTIME(milliseconds)", "The same as TIMESTAMP_MILLIS.")
              .form("BIGINT -> TIMESTAMP", TIMESTAMP_MILLIS),
          scalar(
                  "UNIX_TIMESTAMP([timestamp])",
                  "Milliseconds since 1970 began, by default until now, which is volatile.")
              .form("-> BIGINT", call -> new IntValue(Instant.now().toEpochMilli()), VOLATILE)
              .form("TIMESTAMP -> BIGINT", UNIX_MILLIS),
          scalar("FROM_DAYS(days)", "The date that many days after 1970 began.")
              .form("INTEGER -> DATE", call -> new DateValue(Math.toIntExact(call.integer(0)))),
          scalar(
                  "UNIX_DATE([date])",
                  "Days since 1970 began, by default until today, which is volatile.")
              .form(
                  "-> INTEGER",
                  call -> new IntValue(LocalDate.now(ZoneOffset.UTC).toEpochDay()),
                  VOLATILE)
              .form(
                  "DATE -> INTEGER", call -> new IntValue(TimeArguments.date(call, 0).epochDays())),
          interval(DateTimeUnit.YEAR),
          interval(DateTimeUnit.MONTH),
          interval(DateTimeUnit.WEEK),
          interval(DateTimeUnit.DAY),
          interval(DateTimeUnit.HOUR),
          interval(DateTimeUnit.MINUTE),
          interval(DateTimeUnit.SECOND),
          interval(DateTimeUnit.MILLISECOND),
          interval(DateTimeUnit.MICROSECOND));

  private TimeFunctions() {}

  private static ScalarFunction fromEpoch(String name, DateTimeUnit unit) {
    long micros = unit.times(1).micros();
    return ScalarFunction.of(
        name + "(n)",
        "The timestamp `n` " + unit.label() + "s after 1970 began.",
        call ->
            TimeArguments.afterEpoch(
                Comparing.read(call.get(0)) instanceof NumberValue count ? count : call.number(0),
                micros));
  }

  private static ScalarFunction toEpoch(String name, DateTimeUnit unit) {
    long micros = unit.times(1).micros();
    return ScalarFunction.of(
        name + "(time)",
        "Whole " + unit.label() + "s since 1970 began.",
        call -> new IntValue(Math.floorDiv(TimeArguments.instant(call, 0).epochMicros(), micros)));
  }

  private static ScalarDeclaration interval(DateTimeUnit unit) {
    return scalar(
        unit.name() + "S(n)",
        "An interval of `n` " + unit.label() + "s.",
        call -> unit.times(call.integer(0)));
  }

  private static Value truncate(Arguments call) {
    DateTimeUnit unit = DateTimeUnit.named(call.text(0));
    if (call.count() == 2 && call.get(1) instanceof TimestampValue) {
      return unit.truncate(TimeArguments.instant(call, 1));
    }
    ZonedDateTime start = unit.truncate(TimeArguments.local(call, 1, TimeArguments.zone(call, 2)));
    return call.get(1) instanceof DateValue
        ? DateValue.of(start.toLocalDate())
        : TimestampValue.of(start.toInstant());
  }

  private static Value bucket(Arguments call) {
    IntervalValue width =
        call.get(0) instanceof TextValue
            ? Intervals.parse(call.text(0))
            : call.as(IntervalValue.class, 0, "an interval");
    TimestampValue time = TimeArguments.instant(call, 1);
    TimestampValue origin =
        call.count() > 2 ? TimeArguments.instant(call, 2) : new TimestampValue(0);
    if (width.months() == 0 && width.micros() > 0) {
      long into =
          Math.floorMod(
              Math.subtractExact(time.epochMicros(), origin.epochMicros()), width.micros());
      return new TimestampValue(Math.subtractExact(time.epochMicros(), into));
    }
    if (width.months() > 0 && width.micros() == 0) {
      return bucketOfMonths(
          width.months(),
          time.toInstant().atZone(ZoneOffset.UTC),
          origin.toInstant().atZone(ZoneOffset.UTC));
    }
    throw call.invalid(
        "the interval must be positive, and either in months and years or in smaller units.");
  }

  private static Value bucketOfMonths(int width, ZonedDateTime time, ZonedDateTime origin) {
    long months =
        12L * (time.getYear() - origin.getYear()) + time.getMonthValue() - origin.getMonthValue();
    long whole = origin.plusMonths(months).isAfter(time) ? months - 1 : months;
    return TimestampValue.of(origin.plusMonths(whole - Math.floorMod(whole, width)).toInstant());
  }

  private static Value difference(Arguments call) {
    return new IntValue(
        DateTimeUnit.named(call.text(0))
            .between(
                TimeArguments.local(call, 1, ZoneOffset.UTC),
                TimeArguments.local(call, 2, ZoneOffset.UTC)));
  }

  private static ScalarDeclaration shift(
      String type,
      Value sample,
      String verb,
      int sign,
      BiFunction<Value, IntervalValue, Value> move) {
    String time = type.toLowerCase(Locale.ROOT);
    return scalar(
            type + verb + "(unit, n, " + time + ")",
            "The " + time + " `n` units " + (sign > 0 ? "later." : "earlier."))
        .startingWithUnit()
        .sample(Samples.NUMBER, "n")
        .sample(sample, time)
        .form(
            "STRING, INTEGER, " + type + " -> " + type,
            call ->
                move.apply(
                    call.get(2), DateTimeUnit.named(call.text(0)).times(sign * call.integer(1))));
  }

  private static Value shiftDate(Value date, IntervalValue interval) {
    return requireNonNull(Conversions.toDate(Operators.ADD.apply(date, interval)));
  }

  /** Goes round the clock. */
  private static Value shiftTime(Value time, IntervalValue interval) {
    return TimeValue.of(
        ((TimeValue) time).toLocalTime().plus(interval.micros(), ChronoUnit.MICROS));
  }

  private static Value convertZone(Arguments call) {
    return TimestampValue.of(
        TimeArguments.local(call, 0, ZoneOffset.UTC)
            .withZoneSameLocal(TimeArguments.zone(call, 1))
            .withZoneSameInstant(TimeArguments.zone(call, 2))
            .toLocalDateTime()
            .toInstant(ZoneOffset.UTC));
  }
}
