package dev.tenon.query.catalog;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a catalog remembers besides its definitions.
 *
 * @param lastJobId the highest ever given, so that none is given twice
 * @param receipts one for each statement of a start-up script that has been applied
 */
public record Ledger(long lastJobId, List<String> workspaces, Set<String> receipts) {
  static final Ledger EMPTY = new Ledger(0, List.of(RelationName.DEFAULT_WORKSPACE), Set.of());

  public boolean hasWorkspace(String name) {
    return workspaces.stream().anyMatch(name::equalsIgnoreCase);
  }

  public Ledger withWorkspace(String name) {
    return hasWorkspace(name)
        ? this
        : new Ledger(
            lastJobId, Stream.concat(workspaces.stream(), Stream.of(name)).toList(), receipts);
  }

  public Ledger withoutWorkspace(String name) {
    return new Ledger(
        lastJobId, workspaces.stream().filter(it -> !it.equalsIgnoreCase(name)).toList(), receipts);
  }

  public Ledger withReceipt(String receipt) {
    Set<String> more = new LinkedHashSet<>(receipts);
    more.add(receipt);
    return new Ledger(lastJobId, workspaces, Collections.unmodifiableSet(more));
  }

  Ledger noting(Recipe recipe) {
    long highest = Math.max(lastJobId, Math.max(recipe.jobId(), recipe.publisherId()));
    return new Ledger(highest, workspaces, receipts).withWorkspace(recipe.name().workspace());
  }
}
