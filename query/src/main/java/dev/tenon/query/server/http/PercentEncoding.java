package dev.tenon.query.server.http;

import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Utf8;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a URL. Each character of a request line stands for one byte. */
final class PercentEncoding {
  private PercentEncoding() {}

  static TextValue decode(String url, int start, int end) {
    byte[] bytes = new byte[end - start];
    int size = 0;
    int position = start;
    while (position < end) {
      char next = url.charAt(position++);
      if (next != '%') {
        bytes[size++] = (byte) next;
      } else if (position + 2 <= end
          && HexFormat.isHexDigit(url.charAt(position))
          && HexFormat.isHexDigit(url.charAt(position + 1))) {
        bytes[size++] = (byte) HexFormat.fromHexDigits(url, position, position + 2);
        position += 2;
      } else {
        throw HttpErrors.invalid(
            "A % in a URL needs two hexadecimal digits. Write a % itself as %25.");
      }
    }
    // The unused bytes are zeros, which neither spoil UTF-8 nor complete it.
    if (!Utf8.isValid(bytes, 0, bytes.length)) {
      throw HttpErrors.invalid("The URL is not percent-encoded UTF-8.");
    }
    return new TextValue(bytes, 0, size);
  }

  /** The parameters of a query string, in which + is a space. */
  static Map<String, String> parameters(@Nullable String query, List<String> known) {
    if (query == null) {
      return Map.of();
    }
    Map<String, String> parameters = new HashMap<>();
    for (String pair : query.replace('+', ' ').split("&")) {
      if (pair.isEmpty()) {
        continue;
      }
      int equals = pair.indexOf('=');
      String name = decode(pair, 0, equals < 0 ? pair.length() : equals).toString();
      String value = equals < 0 ? "" : decode(pair, equals + 1, pair.length()).toString();
      if (!known.contains(name)) {
        throw HttpErrors.unknown("query parameter", name, known);
      }
      if (parameters.put(name, value) != null) {
        throw HttpErrors.invalid("The query parameter " + name + " is given twice.");
      }
    }
    return parameters;
  }
}
