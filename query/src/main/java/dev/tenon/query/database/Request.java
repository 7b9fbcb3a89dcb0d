package dev.tenon.query.database;

import dev.tenon.rollup.value.Value;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * One statement, or a script.
 *
 * @param fresh whether reads first wait for all that their inputs hold
 * @param cancelled turns true when nobody waits for the answer any more
 */
public record Request(
    String sql, Map<String, Value> parameters, boolean fresh, BooleanSupplier cancelled) {
  /** Without parameters, not fresh, and never cancelled. */
  public static Request of(String sql) {
    return new Request(sql, Map.of(), false, () -> false);
  }
}
