package dev.tenon.rollup.expression;

import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Nesting;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Builds a document: a STRUCT, or the row of a SELECT list. A named part replaces the spread fields
 * that its name matches; of two spread fields with exactly one name, the first with a value stays.
 */
public record MakeObject(List<Part> parts) implements Expression {
  /**
   * Only guards the heap. It is generous, since a spread may leave much out, and whoever stores a
   * row holds it to its own limit.
   */
  private static final long MOST_BYTES = 2L * Limits.ROW_BYTES;

  public sealed interface Part {
    Expression value();
  }

  /** One field, which is null when its value is absent. Names do not repeat. */
  public record Named(FieldName name, Expression value) implements Part {}

  /** Every field of an object, as in {@code x.* EXCEPT (a, b)}. Anything else gives no fields. */
  public record Spread(Expression value, List<FieldName> except) implements Part {}

  @Override
  public Document evaluate(Row row) {
    return assemble(evaluateParts(row));
  }

  /** The value of each part, for whoever has no need of the document itself. */
  public Value[] evaluateParts(Row row) {
    Value[] values = new Value[parts.size()];
    long bytes = 0;
    for (int i = 0; i < values.length; i++) {
      values[i] = Expression.valueOf(parts.get(i).value(), row);
      bytes += Encoding.estimateBytes(values[i]);
      if (bytes > MOST_BYTES) {
        throw exceeded("larger than " + (Limits.ROW_BYTES >> 20) + " MiB");
      }
      if (parts.get(i) instanceof Named && Nesting.isDeeperThan(values[i], Limits.NESTING_DEPTH)) {
        throw exceeded("nested more than " + Limits.NESTING_DEPTH + " levels deep");
      }
    }
    return values;
  }

  private static TenonException exceeded(String how) {
    return new TenonException(
        ErrorCode.LIMIT_EXCEEDED, "The row or STRUCT would be " + how + ". Put less in it.");
  }

  /** The document, given the value of each part. */
  public Document assemble(Value[] values) {
    int expectedBytes = 2 * Long.BYTES;
    int spreads = 0;
    for (int i = 0; i < values.length; i++) {
      expectedBytes += Encoding.estimateBytes(values[i]);
      if (parts.get(i) instanceof Named named) {
        expectedBytes += 1 + named.name().byteCount();
      } else {
        spreads++;
      }
    }
    Document.Builder builder = Document.builder(expectedBytes);
    for (int i = 0; i < values.length; i++) {
      if (parts.get(i) instanceof Named named) {
        builder.add(named.name(), Missing.orNull(values[i]));
      } else if (values[i] instanceof Document object) {
        spread(object, (Spread) parts.get(i), builder);
      }
    }
    return spreads > 1 ? withFirstOfEachName(builder.build()) : builder.build();
  }

  private void spread(Document object, Spread spread, Document.Builder builder) {
    builder.addAllBut(object, field -> isExcepted(field, spread) || isNamed(field));
  }

  private static boolean isExcepted(Fields field, Spread spread) {
    for (int i = 0; i < spread.except().size(); i++) {
      if (field.matches(spread.except().get(i))) {
        return true;
      }
    }
    return false;
  }

  private boolean isNamed(Fields field) {
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i) instanceof Named named && field.matches(named.name())) {
        return true;
      }
    }
    return false;
  }

  private static Document withFirstOfEachName(Document repeating) {
    Map<TextValue, Value> fields = new LinkedHashMap<>();
    for (Fields field = repeating.fields(); field.next(); ) {
      fields.merge(field.name(), field.value(), (first, next) -> first.isMissing() ? next : first);
    }
    Document.Builder builder = Document.builder(repeating.byteCount());
    fields.forEach(builder::add);
    return builder.build();
  }

  @Override
  public MakeObject mapOperands(UnaryOperator<Expression> change) {
    List<Part> changed = new ArrayList<>();
    for (Part part : parts) {
      Expression value = change.apply(part.value());
      changed.add(
          part instanceof Named named
              ? new Named(named.name(), value)
              : new Spread(value, ((Spread) part).except()));
    }
    return new MakeObject(List.copyOf(changed));
  }
}
