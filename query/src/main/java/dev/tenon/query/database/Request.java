package dev.tenon.query.database;

import dev.tenon.query.access.Right;
import dev.tenon.rollup.data.value.Value;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * One statement, or a script.
 *
 * @param fresh whether reads first wait for all that their inputs hold
 * @param cancelled turns true when nobody waits for the answer any more
 * @param rights those of whoever wrote the SQL
 * @param arrivedNanos by {@link System#nanoTime}. It may have queued since
 */
public record Request(
    String sql,
    Map<String, Value> parameters,
    boolean fresh,
    BooleanSupplier cancelled,
    Right rights,
    long arrivedNanos) {
  /** One that arrives now. */
  public Request(
      String sql,
      Map<String, Value> parameters,
      boolean fresh,
      BooleanSupplier cancelled,
      Right rights) {
    this(sql, parameters, fresh, cancelled, rights, System.nanoTime());
  }

  /** Without parameters, not fresh, never cancelled, and with every right. */
  public static Request of(String sql) {
    return new Request(sql, Map.of(), false, () -> false, Right.ADMIN);
  }
}
