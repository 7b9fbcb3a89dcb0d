package dev.tenon.rollup.plan;

/** What a topic's records mean. All but the first arrive as {@link TableWrite}s. */
public enum Envelope {
  /** Each is a fact of its own, and a tombstone says nothing. */
  STREAM,
  /** Each is the new state of a row, and a tombstone deletes it. */
  UPSERT,
  /** Each is one of Debezium's change events. */
  DEBEZIUM
}
