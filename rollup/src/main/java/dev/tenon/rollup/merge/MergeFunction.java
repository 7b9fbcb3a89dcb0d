package dev.tenon.rollup.merge;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Arguments;
import dev.tenon.rollup.expression.Signature;
import dev.tenon.rollup.expression.SqlFunction;
import dev.tenon.rollup.state.Pages;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A function from many records to one value. Instances live in {@link MergeFunctions}.
 *
 * @param intake runs before a record touches any state, so that a bad one changes nothing
 * @param arrival what the function makes of the order in which records arrive
 * @param size where a call says how many values it wants; the accumulator gets that as its limit
 */
public record MergeFunction(
    Signature signature,
    String description,
    Set<Accepts> accepts,
    Intake intake,
    BiFunction<Modifiers, Pages, Accumulator> accumulator,
    ArrivalOrder.Use arrival,
    SizeArgument size,
    MergeTyping typing)
    implements SqlFunction {

  /** The modifiers that a call may have. */
  public enum Accepts {
    DISTINCT,
    IGNORE_NULLS,
    STAR,
    ORDER_BY_AND_LIMIT
  }

  public interface Intake {
    /**
     * Writes the value and the rank that a record with these arguments contributes, or nothing.
     *
     * @throws TenonException if the arguments do not suit the function
     */
    void contribute(Arguments arguments, ByteWriter out);
  }

  MergeFunction with(ArrivalOrder.Use newArrival) {
    return new MergeFunction(
        signature, description, accepts, intake, accumulator, newArrival, size, typing);
  }

  MergeFunction with(BiFunction<Modifiers, Pages, Accumulator> newAccumulator) {
    return new MergeFunction(
        signature, description, accepts, intake, newAccumulator, arrival, size, typing);
  }

  /** See {@link Signature#withSample}. */
  MergeFunction withSample(Value sample, String... parameters) {
    return new MergeFunction(
        signature.withSample(sample, parameters),
        description,
        accepts,
        intake,
        accumulator,
        arrival,
        size,
        typing);
  }

  MergeFunction with(SizeArgument newSize) {
    return new MergeFunction(
        signature, description, accepts, intake, accumulator, arrival, newSize, typing);
  }

  @Override
  public Usage usage() {
    return new Usage(signature, description);
  }

  @Override
  public @Nullable Usage usageInKsqlDb() {
    return typing.variant() == null ? null : new Usage(signature, typing.variant().description());
  }

  @Override
  public String name() {
    return signature.name();
  }

  @Override
  public String toString() {
    return name();
  }
}
