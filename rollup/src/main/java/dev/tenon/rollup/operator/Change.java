package dev.tenon.rollup.operator;

import dev.tenon.rollup.row.Row;
import org.jspecify.annotations.Nullable;

/**
 * A row that comes (no {@code before}), goes (no {@code after}) or replaces another.
 *
 * @param side which of the operator's exchanges brought it
 */
public record Change(int side, @Nullable Row before, @Nullable Row after) {}
