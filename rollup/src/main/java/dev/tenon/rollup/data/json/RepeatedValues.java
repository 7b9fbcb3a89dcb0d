package dev.tenon.rollup.data.json;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.PackedBytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The values of a {@link JsonShape} that have been the same in every record, as most in a change
 * event's source are. They join the text before the next value, and so are compared and not read.
 */
final class RepeatedValues {
  private static final int READS_BEFORE_JOINING = 32;

  /** Null for each field whose value has varied. */
  private final @Nullable Repeat[] repeats;

  private int readsToWatch;

  /** A value as it is spelled, and as it is encoded. */
  record Repeat(PackedBytes text, PackedBytes encoded) {}

  RepeatedValues(List<@Nullable Repeat> ofFirstRecord) {
    repeats = ofFirstRecord.toArray(new Repeat[0]);
    // Only a following name shows that a value has ended.
    repeats[repeats.length - 1] = null;
    watch();
  }

  /** Call it when joined fields did not fit. */
  void watch() {
    readsToWatch = Arrays.stream(repeats).anyMatch(Objects::nonNull) ? READS_BEFORE_JOINING : 0;
  }

  boolean areWatched() {
    return readsToWatch > 0;
  }

  /** The field's value was read from {@code start} to where {@code in} is now. */
  void note(int field, JsonScanner in, int start) {
    Repeat repeat = repeats[field];
    if (repeat != null && !in.hasJustRead(repeat.text, start)) {
      repeats[field] = null;
    }
  }

  /** Counts a watched record, and returns whether it was the last. */
  boolean countRead() {
    return --readsToWatch == 0;
  }

  /** The fields whose values vary, each led by the repeated ones before it. */
  JsonShape.Field[] join(JsonShape.Field[] fields) {
    List<JsonShape.Field> joined = new ArrayList<>();
    ByteWriter text = new ByteWriter();
    ByteWriter encoded = new ByteWriter();
    for (int i = 0; i < fields.length; i++) {
      fields[i].lead().writeTo(text);
      fields[i].name().writeTo(encoded);
      Repeat repeat = repeats[i];
      if (repeat != null) {
        repeat.text.writeTo(text);
        repeat.encoded.writeTo(encoded);
      } else {
        joined.add(
            new JsonShape.Field(
                new PackedBytes(text.toByteArray()),
                new PackedBytes(encoded.toByteArray()),
                fields[i].inner()));
        text.clear();
        encoded.clear();
      }
    }
    return joined.toArray(JsonShape.Field[]::new);
  }
}
