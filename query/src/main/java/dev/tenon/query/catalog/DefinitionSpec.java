package dev.tenon.query.catalog;

import dev.tenon.rollup.plan.Start;
import java.util.Map;

/**
 * What a definition is planned from, at every start: its statement, and what was settled when that
 * ran.
 *
 * @param jobId of the job that keeps its rows or runs its query, or 0
 * @param publisherId reserved for the job that sends its changes to a topic, or 0
 * @param edition of the rules that it is planned by. It keeps those that it was made with, since
 *     its state depends on them
 * @param hasOutdatedState whether an earlier release computed its state by other rules
 */
public record DefinitionSpec(
    RelationName name,
    String sql,
    long jobId,
    long publisherId,
    Settled settled,
    int edition,
    boolean hasOutdatedState) {
  public static final int FIRST_EDITION = 1;
  public static final int CURRENT_EDITION = 3;

  /** It gives the rows that the current one does, from other state. */
  public static final int EDITION_WITHOUT_GROUP_JOINS = 2;

  /**
   * @param latest by topic, what "latest" meant
   * @param types those that CREATE TYPE had made, by name, if the statement may use them
   * @param paused whether a query has been told to wait
   * @param refiltered whether a query has been replaced by one with another filter on its table
   * @param rolledBack whether a start-up script has gone back to it
   */
  public record Settled(
      Map<String, Start.Offsets> latest,
      Map<String, String> types,
      boolean paused,
      boolean refiltered,
      boolean rolledBack) {
    public static final Settled NOTHING = new Settled(Map.of(), Map.of(), false, false, false);
    public static final Settled ROLLED_BACK = new Settled(Map.of(), Map.of(), false, false, true);

    public Settled withPaused(boolean nowPaused) {
      return new Settled(latest, types, nowPaused, refiltered, rolledBack);
    }

    public Settled asRefiltered() {
      return new Settled(latest, types, paused, true, rolledBack);
    }

    public Settled withLatest(Map<String, Start.Offsets> offsets) {
      return new Settled(offsets, types, paused, refiltered, rolledBack);
    }
  }

  public DefinitionSpec(RelationName name, String sql, long jobId, long publisherId) {
    this(name, sql, jobId, publisherId, Settled.NOTHING);
  }

  public DefinitionSpec(
      RelationName name, String sql, long jobId, long publisherId, Settled settled) {
    this(name, sql, jobId, publisherId, settled, CURRENT_EDITION, false);
  }

  public DefinitionSpec with(Settled newSettled) {
    return new DefinitionSpec(name, sql, jobId, publisherId, newSettled, edition, hasOutdatedState);
  }

  public DefinitionSpec withStateOf(DefinitionSpec earlier) {
    return new DefinitionSpec(
        name, sql, jobId, publisherId, settled, edition, earlier.hasOutdatedState);
  }

  public DefinitionSpec withEdition(int newEdition) {
    return new DefinitionSpec(name, sql, jobId, publisherId, settled, newEdition, hasOutdatedState);
  }

  public DefinitionSpec withNewState(long newJobId) {
    return new DefinitionSpec(name, sql, newJobId, publisherId, settled, edition, false);
  }

  /** Whether a quoted name matches only its own spelling. */
  public boolean exactQuotes() {
    return edition > FIRST_EDITION;
  }

  /** Whether a join to a parent, under a GROUP BY of the parent's key, is part of that merge. */
  public boolean hasGroupJoins() {
    return edition > EDITION_WITHOUT_GROUP_JOINS;
  }

  /** Whether its joins store what tells the rows of an input apart that all show a null key. */
  public boolean tellsNullRowsApart() {
    return edition > FIRST_EDITION;
  }
}
