package dev.tenon.query.execution;

import dev.tenon.rollup.engine.Cursor;
import dev.tenon.rollup.engine.Relation;
import dev.tenon.rollup.row.Row;
import dev.tenon.rollup.value.Key;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

/**
 * A relation's rows. Pages are copies, so no lock is held between two. The first is small, for
 * LIMIT; after that another core reads each page while the query works on the one before.
 */
final class ScanCursor implements Cursor<Row> {
  private static final int FIRST_PAGE_ROWS = 64;

  private final Relation relation;
  private final Allowance allowance;
  private Relation.Page page;
  private @Nullable ForkJoinTask<Relation.Page> ahead;
  private int given;

  ScanCursor(Relation relation, Allowance allowance) {
    this.relation = relation;
    this.allowance = allowance;
    page = relation.scan(null, FIRST_PAGE_ROWS);
  }

  @Override
  public @Nullable Row next() {
    while (given == page.rows().size()) {
      if (page.next() == null) {
        return null;
      }
      allowance.check();
      page = ahead == null ? relation.scanOn(page.next()) : ahead.join();
      Key next = page.next();
      ahead = next == null ? null : ForkJoinTask.adapt(() -> relation.scanOn(next)).fork();
      given = 0;
    }
    return page.rows().get(given++);
  }

  /** The relation may be closed next, so nothing must still be reading it. */
  @Override
  public void close() {
    if (ahead != null && !ahead.tryUnfork()) {
      ahead.quietlyJoin();
    }
    ahead = null;
  }
}
