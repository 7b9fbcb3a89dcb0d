package dev.tenon.rollup.store.log;

import dev.tenon.rollup.store.disk.Disk;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The name of a log, a snapshot or an index of one. Snapshot N stands in for every file numbered
 * below N.
 */
record FileName(Kind kind, long number, boolean isDraft) {
  private static final Pattern FORM =
      Pattern.compile("(\\d{12,18})\\.((?:log|snapshot)(?:\\.index)?)(\\.draft)?");

  enum Kind {
    LOG("log"),
    SNAPSHOT("snapshot"),
    LOG_INDEX("log.index"),
    SNAPSHOT_INDEX("snapshot.index");

    final String suffix;

    Kind(String suffix) {
      this.suffix = suffix;
    }
  }

  static FileName log(long number) {
    return new FileName(Kind.LOG, number, false);
  }

  static FileName snapshot(long number) {
    return new FileName(Kind.SNAPSHOT, number, false);
  }

  /** The folder's logs, snapshots, indexes and drafts, oldest first. */
  static List<FileName> list(Disk disk) throws IOException {
    return disk.list().stream()
        .map(FORM::matcher)
        .filter(Matcher::matches)
        .map(FileName::of)
        .sorted(Comparator.comparingLong(FileName::number).thenComparing(FileName::toString))
        .toList();
  }

  private static FileName of(Matcher name) {
    Kind kind =
        Stream.of(Kind.values())
            .filter(it -> it.suffix.equals(name.group(2)))
            .findAny()
            .orElseThrow();
    return new FileName(kind, Long.parseLong(name.group(1)), name.group(3) != null);
  }

  /** The name that the file has until it is fit to be read. */
  FileName draft() {
    return new FileName(kind, number, true);
  }

  FileName index() {
    return new FileName(kind == Kind.LOG ? Kind.LOG_INDEX : Kind.SNAPSHOT_INDEX, number, false);
  }

  /** Whether it is a finished log or snapshot. */
  boolean holdsState() {
    return !isDraft && (kind == Kind.LOG || kind == Kind.SNAPSHOT);
  }

  @Override
  public String toString() {

    return String.format(Locale.ROOT, "%012d.%s%s", number, kind.suffix, isDraft ? ".draft" : "");
  }
}
