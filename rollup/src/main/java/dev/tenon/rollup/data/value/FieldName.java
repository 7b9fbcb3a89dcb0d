package dev.tenon.rollup.data.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.rollup.data.bytes.PackedBytes;
import org.jspecify.annotations.Nullable;

/** A name to look for in documents, encoded once. */
public final class FieldName {
  private final String text;
  final byte[] utf8;
  final boolean ascii;
  private final boolean exact;

  /** As a document has it, before its value. */
  final PackedBytes encoded;

  private FieldName(String text, boolean exact) {
    this.exact = exact;
    this.text = text;
    this.utf8 = text.getBytes(UTF_8);
    this.encoded = PackedBytes.sized(utf8);
    this.ascii = utf8.length == text.length();
  }

  /** A name that matches in any letter case, where no field is spelled just so. */
  public static FieldName of(String text) {
    return new FieldName(text, false);
  }

  /**
   * @param exact whether it matches only its own spelling
   */
  public static FieldName of(String text, boolean exact) {
    return new FieldName(text, exact);
  }

  public boolean isExact() {
    return exact;
  }

  public boolean matches(String name) {
    return exact ? text.equals(name) : text.equalsIgnoreCase(name);
  }

  public int byteCount() {
    return utf8.length;
  }

  boolean matches(byte[] array, int start, int end) {
    if (exact) {
      return end - start == utf8.length && Fields.sameBytes(array, start, utf8, 0, utf8.length);
    } else if (!ascii) {
      return text.equalsIgnoreCase(new String(array, start, end - start, UTF_8));
    }
    if (end - start != utf8.length) {
      return false;
    }
    for (int i = 0; i < utf8.length; i++) {
      if (lowerCase(array[start + i]) != lowerCase(utf8[i])) {
        return false;
      }
    }
    return true;
  }

  private static int lowerCase(byte letter) {
    return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof FieldName other && text.equals(other.text) && exact == other.exact;
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
