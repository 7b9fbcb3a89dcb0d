package dev.tenon.deploy.cli;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads sizes, durations and addresses as people write them. */
final class Quantities {
  private static final long LEAST_STATE_BYTES = 64 << 20;

  private Quantities() {}

  /** Three quarters of the memory that the heap may not take. */
  static long defaultStateBytes() {
    return Math.max(LEAST_STATE_BYTES, (memoryBytes() - Runtime.getRuntime().maxMemory()) / 4 * 3);
  }

  /** The machine's, or the container's if that is less. */
  static long memoryBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }

  static final class Size implements ITypeConverter<Long> {
    private static final Pattern FORM =
        Pattern.compile("(?i)(\\d{1,15}(?:\\.\\d+)?) ?(?:(%)|([kmgt])i?b?|b?)");

    @Override
    public Long convert(String text) {
      Matcher size = FORM.matcher(text);
      if (size.matches()) {
        double number = Double.parseDouble(size.group(1));
        boolean share = size.group(2) != null;
        String unit = Objects.requireNonNullElse(size.group(3), "b").toLowerCase(Locale.ROOT);
        double bytes =
            number * (share ? memoryBytes() / 100.0 : 1L << (10 * "bkmgt".indexOf(unit)));
        if (bytes >= 1 && bytes < 0x1p62 && (!share || number <= 100)) {
          return (long) bytes;
        }
      }
      throw new TypeConversionException("'" + text + "' is not a size such as 512m, 4g or 50%");
    }
  }

  static final class Time implements ITypeConverter<Duration> {
    private static final Pattern FORM = Pattern.compile("([1-9]\\d{0,5}) ?(ms|s|m|h)");

    @Override
    public Duration convert(String text) {
      Matcher time = FORM.matcher(text);
      if (!time.matches()) {
        throw new TypeConversionException(
            "'" + text + "' is not a time such as 500ms, 30s, 5m or 1h");
      }
      long number = Long.parseLong(time.group(1));
      return switch (time.group(2)) {
        case "ms" -> Duration.ofMillis(number);
        case "s" -> Duration.ofSeconds(number);
        case "m" -> Duration.ofMinutes(number);
        default -> Duration.ofHours(number);
      };
    }
  }

  static final class Port implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > 65_535) {
        throw new TypeConversionException("'" + text + "' is not a port from 0 to 65535");
      }
      return Integer.valueOf(text);
    }
  }

  static final class Address implements ITypeConverter<InetSocketAddress> {
    @Override
    public InetSocketAddress convert(String text) {
      int colon = text.lastIndexOf(':');
      if (colon < 1) {
        throw new TypeConversionException(
            "'" + text + "' is not HOST:PORT, such as 127.0.0.1:8088");
      }
      String host = text.substring(0, colon);
      var address = new InetSocketAddress(host, new Port().convert(text.substring(colon + 1)));
      if (address.isUnresolved()) {
        throw new TypeConversionException("the host '" + host + "' is not known");
      }
      return address;
    }
  }
}
