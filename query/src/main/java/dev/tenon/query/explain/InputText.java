package dev.tenon.query.explain;

import dev.tenon.rollup.plan.Input;

/** The line with which each branch of a plan ends. */
final class InputText {
  private InputText() {}

  static String of(Input input) {
    String what =
        input instanceof Input.Records records
            ? "records of " + records.feed().source().description()
            : "rows and their changes";
    return "Read " + input.source() + ": " + what;
  }
}
