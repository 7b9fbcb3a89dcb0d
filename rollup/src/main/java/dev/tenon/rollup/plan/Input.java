package dev.tenon.rollup.plan;

/** Where some of a job's rows come from. They arrive as {@link DocumentRow}s. */
public sealed interface Input {
  /** What {@code _source} shows. */
  String source();

  /** The records of a topic. */
  record Records(String source, Feed feed) implements Input {}

  /** The stored rows of the job with that name, then their changes. */
  record Rows(String source, String relation) implements Input {}
}
