package dev.tenon.rollup.store.log;

import dev.tenon.rollup.store.disk.Disk;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of a log or a snapshot. Snapshot N stands in for every file numbered below N. */
record FileName(Kind kind, long number, boolean isDraft) {
  private static final Pattern FORM = Pattern.compile("(\\d{12,18})\\.(log|snapshot)(\\.draft)?");

  enum Kind {
    LOG,
    SNAPSHOT
  }

  static FileName log(long number) {
    return new FileName(Kind.LOG, number, false);
  }

  static FileName snapshot(long number) {
    return new FileName(Kind.SNAPSHOT, number, false);
  }

  /** The folder's logs, snapshots and drafts, oldest first. */
  static List<FileName> list(Disk disk) throws IOException {
    return disk.list().stream()
        .map(FORM::matcher)
        .filter(Matcher::matches)
        .map(FileName::of)
        .sorted(Comparator.comparingLong(FileName::number).thenComparing(FileName::toString))
        .toList();
  }

  private static FileName of(Matcher name) {
    Kind kind = name.group(2).equals("log") ? Kind.LOG : Kind.SNAPSHOT;
    return new FileName(kind, Long.parseLong(name.group(1)), name.group(3) != null);
  }

  /** The name that the file has until it is fit to be read. */
  FileName draft() {
    return new FileName(kind, number, true);
  }

  @Override
  public String toString() {
    String suffix = kind == Kind.LOG ? "log" : "snapshot";
    return String.format(Locale.ROOT, "%012d.%s%s", number, suffix, isDraft ? ".draft" : "");
  }
}
