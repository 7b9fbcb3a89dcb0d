package dev.tenon.query.syntax;

/** How tightly a form holds its operands, loosest first. */
enum Precedence {
  OR,
  AND,
  NOT,
  TEST,
  CONCATENATION,
  SUM,
  PRODUCT,
  SIGN,
  PRIMARY;

  boolean looserThan(Precedence other) {
    return compareTo(other) < 0;
  }

  Precedence tighter() {
    return values()[ordinal() + 1];
  }
}
