package dev.tenon.rollup.function;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Remembers what was compiled from arguments that are usually constants. Threads share it without
 * waiting. It forgets everything when it is full, which costs a constant one more compilation.
 */
final class Memo<K, V> {
  private final Map<K, V> known = new ConcurrentHashMap<>();
  private final int capacity;

  Memo(int capacity) {
    this.capacity = capacity;
  }

  V get(K key, Function<K, V> compile) {
    V value = known.get(key);
    if (value == null) {
      value = compile.apply(key);
      if (known.size() >= capacity) {
        known.clear();
      }
      known.put(key, value);
    }
    return value;
  }
}
