package dev.tenon.rollup.function;

import dev.tenon.rollup.value.TimestampValue;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads ISO 8601 times. By hand, since it runs for every record and must fail without throwing. */
final class TimeText {
  private static final int LONGEST = 96;
  private static final int MOST_YEAR_DIGITS = 6;
  private static final Set<String> ZONE_NAMES = ZoneId.getAvailableZoneIds();

  private final String text;
  private int position;
  private boolean broken;

  private TimeText(String text) {
    this.text = text.strip();
    broken = this.text.length() > LONGEST;
  }

  /** A date, then perhaps a time of day and a zone, which is UTC unless given. */
  static @Nullable ZonedDateTime dateTime(String text) {
    return new TimeText(text).readDateTime();
  }

  static @Nullable TimestampValue timestamp(String text) {
    ZonedDateTime time = dateTime(text);
    try {
      return time == null ? null : TimestampValue.of(time.toInstant());
    } catch (ArithmeticException tooFarAway) {
      return null;
    }
  }

  static @Nullable LocalTime timeOfDay(String text) {
    TimeText in = new TimeText(text);
    LocalTime time = in.readTime();
    return in.broken || !in.atEnd() ? null : time;
  }

  private @Nullable ZonedDateTime readDateTime() {
    LocalDate date = readDate();
    LocalTime time = LocalTime.MIDNIGHT;
    ZoneId zone = ZoneOffset.UTC;
    if (take('T') || take(' ') || take('t')) {
      time = readTime();
      zone = readZone();
    }
    return broken || !atEnd() ? null : ZonedDateTime.of(date, time, zone);
  }

  private LocalDate readDate() {
    int sign = readSign();
    int year =
        sign == 0 ? readNumber(4, 4, 0, 9999) : sign * readNumber(4, MOST_YEAR_DIGITS, 0, 999_999);
    expect('-');
    int month = readNumber(2, 2, 1, 12);
    expect('-');
    return LocalDate.of(
        year, month, readNumber(2, 2, 1, Month.of(month).length(Year.isLeap(year))));
  }

  private LocalTime readTime() {
    int hour = readNumber(2, 2, 0, 23);
    expect(':');
    int minute = readNumber(2, 2, 0, 59);
    if (!take(':')) {
      return LocalTime.of(hour, minute);
    }
    int second = readNumber(2, 2, 0, 59);
    int nanos = 0;
    if (take('.') || take(',')) {
      broken |= !atDigit();
      for (int weight = 100_000_000; atDigit(); weight /= 10) {
        nanos += weight * (text.charAt(position++) - '0');
      }
    }
    return LocalTime.of(hour, minute, second, nanos);
  }

  private ZoneId readZone() {
    boolean spaced = take(' ');
    if (spaced && ZONE_NAMES.contains(text.substring(position))) {
      ZoneId named = ZoneId.of(text.substring(position));
      position = text.length();
      return named;
    }
    int sign = readSign();
    if (sign == 0) {
      broken |= !(atEnd() || take('Z') || take('z'));
      return ZoneOffset.UTC;
    }
    int hours = readNumber(2, 2, 0, 18);
    int minutes = take(':') || atDigit() ? readNumber(2, 2, 0, hours == 18 ? 0 : 59) : 0;
    return ZoneOffset.ofHoursMinutes(sign * hours, sign * minutes);
  }

  private int readSign() {
    return take('+') ? 1 : take('-') ? -1 : 0;
  }

  /** Always a number within the range, so that reading can go on to the end. */
  private int readNumber(int fewestDigits, int mostDigits, int least, int greatest) {
    int start = position;
    int number = 0;
    while (position - start < mostDigits && atDigit()) {
      number = 10 * number + text.charAt(position++) - '0';
    }
    broken |= position - start < fewestDigits || number < least || number > greatest;
    return broken ? least : number;
  }

  private void expect(char expected) {
    broken |= !take(expected);
  }

  private boolean take(char expected) {
    if (atEnd() || text.charAt(position) != expected) {
      return false;
    }
    position++;
    return true;
  }

  private boolean atDigit() {
    return !atEnd() && text.charAt(position) >= '0' && text.charAt(position) <= '9';
  }

  private boolean atEnd() {
    return position == text.length();
  }
}
