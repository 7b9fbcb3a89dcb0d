package dev.tenon.query.analysis;

import dev.tenon.query.syntax.Operator;
import dev.tenon.query.syntax.Term;
import dev.tenon.rollup.error.ErrorCode;
import dev.tenon.rollup.error.NearMiss;
import dev.tenon.rollup.error.TenonException;
import dev.tenon.rollup.expression.ScalarFunction;
import dev.tenon.rollup.expression.Signature;
import dev.tenon.rollup.function.Casts;
import dev.tenon.rollup.function.Operators;
import dev.tenon.rollup.function.ScalarFunctions;
import dev.tenon.rollup.merge.MergeFunctions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Finds the scalar function behind a name, an operator or a cast. */
final class Callees {
  private Callees() {}

  static ScalarFunction named(Term.Call call) {
    String name = call.name().text();
    if (MergeFunctions.named(name).isPresent()) {
      throw new TenonException(
          ErrorCode.INVALID_STATEMENT,
          name
              + " merges many rows, so it cannot stand in WHERE, ON, GROUP BY or another merge function."
              + " Select it, or test it in HAVING.");
    }
    return ScalarFunctions.named(name).orElseThrow(() -> unknown(name));
  }

  private static TenonException unknown(String name) {
    List<String> known = new ArrayList<>();
    ScalarFunctions.ALL.forEach(function -> known.add(function.name()));
    MergeFunctions.ALL.forEach(function -> known.add(function.name()));
    Arrays.stream(Conditional.values()).forEach(function -> known.add(function.name()));
    String hint = NearMiss.hint(name, known);
    return new TenonException(
        ErrorCode.UNKNOWN_FUNCTION,
        "There is no function "
            + name
            + "."
            + (hint.isEmpty() ? " SHOW FUNCTIONS lists them." : hint));
  }

  static void checkScalar(Term.Call call, Signature signature) {
    signature.check(call.arguments().size());
    if (call.distinct()
        || call.ignoreNulls()
        || !call.orderBy().isEmpty()
        || call.limit() != null
        || call.filter() != null) {
      throw new TenonException(
          ErrorCode.INVALID_ARGUMENT,
          signature.name()
              + " is not a merge function, so it takes no DISTINCT, IGNORE NULLS, ORDER BY, LIMIT or FILTER.");
    }
  }

  /** For a term whose children are the function's arguments. */
  static ScalarFunction of(Term term) {
    if (term instanceof Term.Cast cast) {
      return cast(cast);
    } else if (term instanceof Term.Is is) {
      return switch (is.what()) {
        case NULL -> Operators.IS_NULL;
        case UNDEFINED -> Operators.IS_UNDEFINED;
        case TRUE -> Operators.IS_TRUE;
        case FALSE -> Operators.IS_FALSE;
      };
    } else if (term instanceof Term.Like like) {
      return like.ignoreCase() ? Operators.ILIKE : Operators.LIKE;
    } else if (term instanceof Term.Negate) {
      return Operators.NEGATE;
    } else if (term instanceof Term.Not) {
      return Operators.NOT;
    } else if (term instanceof Term.Subscript) {
      return Operators.SUBSCRIPT;
    } else if (term instanceof Term.ArrayOf) {
      return Operators.ARRAY;
    }
    throw new IllegalArgumentException("Not a function of its children: " + term.sql());
  }

  private static ScalarFunction cast(Term.Cast cast) {
    try {
      return Casts.to(cast.type().name(), cast.type().parameters(), cast.lenient());
    } catch (TenonException refused) {
      throw refused.at(cast.type().position());
    }
  }

  static ScalarFunction of(Operator operator) {
    return switch (operator) {
      case MULTIPLY -> Operators.MULTIPLY;
      case DIVIDE -> Operators.DIVIDE;
      case REMAINDER -> Operators.MODULO;
      case ADD -> Operators.ADD;
      case SUBTRACT -> Operators.SUBTRACT;
      case CONCATENATE -> Operators.CONCATENATE;
      case EQUAL -> Operators.EQUAL;
      case NOT_EQUAL -> Operators.NOT_EQUAL;
      case LESS -> Operators.LESS;
      case LESS_OR_EQUAL -> Operators.LESS_OR_EQUAL;
      case GREATER -> Operators.GREATER;
      case GREATER_OR_EQUAL -> Operators.GREATER_OR_EQUAL;
      case DISTINCT_FROM -> Operators.IS_DISTINCT_FROM;
    };
  }
}
