package dev.tenon.ingest.cluster.peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.rollup.api.DeadLetter;
import dev.tenon.rollup.data.error.Limits;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.FieldName;
import dev.tenon.rollup.data.value.FloatValue;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.TimestampValue;
import dev.tenon.rollup.data.value.ValueSet;
import dev.tenon.rollup.expression.Call;
import dev.tenon.rollup.expression.Case;
import dev.tenon.rollup.expression.Connective;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.InSet;
import dev.tenon.rollup.expression.MakeObject;
import dev.tenon.rollup.expression.ScalarFunction;
import dev.tenon.rollup.function.Operators;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PeerCodecTest {
  private static final Expression X = new Expression.Slot(0);
  private static final Origin ORIGIN = new Origin(1, 2, 3, 4, 5);

  @Test
  void anInListTravelsAsItWasSpelled() {
    Expression in = new InSet(X, ValueSet.of(TextValue.of("7"), new IntValue(8), Missing.NULL));

    assertThat(sent(in, Expression.class)).isEqualTo(in);
  }

  @Test
  void aScanKeepsEachKindOfExpression() {
    Expression field = new Expression.Field(X, FieldName.of("Name", true));
    List<Expression> expressions =
        List.of(
            Connective.or(
                List.of(
                    Call.of(
                        Operators.LESS,
                        field,
                        new Expression.Constant(new FloatValue(Double.NaN))))),
            new Case(List.of(new Case.When(X, field)), new Expression.Constant(Missing.ABSENT)),
            new Expression.OrNull(new Expression.Coalesce(List.of(X, field))),
            new Expression.Member(new Expression.Bundled(List.of(X)), 0),
            new MakeObject(
                List.of(
                    new MakeObject.Named(FieldName.of("a"), X),
                    new MakeObject.Spread(field, List.of(FieldName.of("b"))))));
    PeerRequest<?> scan = new PeerRequest.Scan(7, 1, Long.MIN_VALUE, expressions, null);

    assertThat(expressions).allMatch(PeerCodec::carries);
    assertThat(sent(scan, PeerRequest.class)).isEqualTo(scan);
  }

  @Test
  void aFunctionThatOnlyThisNodeHasDoesNotTravel() {
    ScalarFunction namesake =
        ScalarFunction.of("ABS(x)", "Not the usual one.", call -> call.get(0));

    assertThat(PeerCodec.carries(new Expression.OrNull(Call.of(namesake, X)))).isFalse();
  }

  @Test
  void answersKeepTheirValues() {
    DeadLetter letter =
        new DeadLetter(
            "in",
            "out",
            ORIGIN,
            new TimestampValue(9),
            "why",
            Missing.ABSENT,
            BytesValue.of(new byte[] {-1}));
    PeerRequest.DeadLetterPage letters =
        new PeerRequest.DeadLetterPage(Map.of(Long.MAX_VALUE, letter));
    PeerRequest.Reported report = new PeerRequest.Reported(List.of(), -1, List.of(7L));

    assertThat(sent(letters, PeerRequest.DeadLetterPage.class)).isEqualTo(letters);
    assertThat(sent(report, PeerRequest.Reported.class)).isEqualTo(report);
  }

  @Test
  void aValueMayBeAsLargeAsARow() {
    Expression large = new Expression.Constant(BytesValue.of(new byte[Limits.ROW_BYTES]));

    assertThat(sent(large, Expression.class).equals(large)).isTrue();
  }

  @Test
  void aMessageCannotNameAClass() {
    byte[] message = ("{\"" + PeerRequest.Report.class.getName() + "\":{}}").getBytes(UTF_8);

    assertThat(sent(new PeerRequest.Report(), PeerRequest.class))
        .isEqualTo(new PeerRequest.Report());
    assertThatThrownBy(() -> PeerCodec.fromBytes(message, PeerRequest.class))
        .hasMessageContaining("Could not resolve type id");
  }

  private static <T> T sent(T message, Class<T> type) {
    return PeerCodec.fromBytes(PeerCodec.toBytes(message, type), type);
  }
}
