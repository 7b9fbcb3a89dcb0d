package dev.tenon.rollup.plan;

/** How a record's key or value is serialised. */
public enum Format {
  /** UTF-8 text. */
  KAFKA,
  JSON
}
