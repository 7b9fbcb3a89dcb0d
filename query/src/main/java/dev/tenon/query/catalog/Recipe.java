package dev.tenon.query.catalog;

import dev.tenon.rollup.plan.Start;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored of a definition: its statement, and what was settled when that ran.
 *
 * @param jobId of the job that keeps its rows, or 0
 * @param publisherId set aside for the job that sends its changes to a topic, or 0
 * @param latest what {@code START='latest'} meant
 */
public record Recipe(
    RelationName name, String sql, long jobId, long publisherId, Start.@Nullable Offsets latest) {}
