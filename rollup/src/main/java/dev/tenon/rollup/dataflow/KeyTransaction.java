package dev.tenon.rollup.dataflow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.store.Shard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes an operator's work on one key all or nothing. It keeps what the changed entries held, and
 * holds back whatever would leave the shard until the work has succeeded.
 */
final class KeyTransaction {
  private static final byte[] NO_ENTRY = new byte[0];

  private final Shard shard;
  private final ShardCounters counters;
  private final List<Runnable> effects = new ArrayList<>();

  // Most work reads one entry and then writes it, which so costs neither a second read nor a map.
  private byte @Nullable [] firstKey;
  private byte @Nullable [] firstValue;
  private @Nullable Map<Key, byte[]> otherValues;
  private boolean hasWritten;

  // A change to a large bag mostly writes the page that it read last.
  private byte @Nullable [] lastKey;
  private byte @Nullable [] lastValue;

  KeyTransaction(Shard shard, ShardCounters counters) {
    this.shard = shard;
    this.counters = counters;
  }

  void begin() {
    counters.mark();
  }

  byte @Nullable [] get(byte[] key) {
    byte[] value = shard.get(key);
    if (firstKey == null) {
      firstKey = key;
      firstValue = value;
    } else {
      lastKey = key;
      lastValue = value;
    }
    return value;
  }

  void put(byte[] key, ByteWriter value, int spareBytes) {
    remember(key);
    shard.put(key, value, spareBytes);
  }

  void delete(byte[] key) {
    remember(key);
    shard.delete(key);
  }

  private void remember(byte[] key) {
    hasWritten = true;
    if (firstKey == null) {
      var unused = get(key);
    } else if (!Arrays.equals(key, firstKey)) {
      otherValues = otherValues == null ? new HashMap<>() : otherValues;
      otherValues.computeIfAbsent(
          Key.ofBytes(key),
          absent ->
              requireNonNullElse(
                  Arrays.equals(key, lastKey) ? lastValue : shard.get(key), NO_ENTRY));
    }
  }

  void afterCommit(Runnable effect) {
    effects.add(effect);
  }

  boolean hasEffects() {
    return hasWritten || !effects.isEmpty();
  }

  void commit() {
    for (int i = 0; i < effects.size(); i++) {
      effects.get(i).run();
    }
    end();
  }

  @SuppressWarnings("ReferenceEquality") // An entry may be empty too.
  void rollBack() {
    if (otherValues != null) {
      otherValues.forEach((key, value) -> restore(key.bytes(), value == NO_ENTRY ? null : value));
    }
    if (hasWritten) {
      restore(requireNonNull(firstKey), firstValue);
    }
    counters.resetToMark();
    end();
  }

  private void restore(byte[] key, byte @Nullable [] value) {
    if (value == null) {
      shard.delete(key);
    } else {
      ByteWriter out = new ByteWriter(value.length);
      out.writeBytes(value);
      shard.put(key, out);
    }
  }

  private void end() {
    effects.clear();
    firstKey = null;
    firstValue = null;
    lastKey = null;
    lastValue = null;
    otherValues = null;
    hasWritten = false;
  }
}
