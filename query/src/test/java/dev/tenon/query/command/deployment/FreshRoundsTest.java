package dev.tenon.query.command.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FreshRoundsTest {
  private final List<CompletableFuture<Void>> waits = new ArrayList<>();
  private final List<Runnable> delayed = new ArrayList<>();
  private long nanos;
  private final FreshRounds<String> rounds =
      new FreshRounds<>(
          key -> {
            waits.add(new CompletableFuture<>());
            return waits.get(waits.size() - 1);
          },
          this::now,
          delayed::add);

  private long now() {
    return ++nanos;
  }

  @Test
  void readsThatComeDuringARoundShareTheNext() {
    CompletableFuture<Void> first = rounds.after("t", now());
    List<CompletableFuture<Void>> later =
        List.of(rounds.after("t", now()), rounds.after("t", now()));

    waits.get(0).complete(null);
    delayed.forEach(Runnable::run);
    assertThat(first).isCompleted();
    assertThat(later).noneMatch(CompletableFuture::isDone);
    assertThat(waits).hasSize(2);

    waits.get(1).complete(null);
    assertThat(later).allMatch(CompletableFuture::isDone);
  }

  @Test
  void aFinishedRoundServesOnlyReadsOfItsRelationFromBeforeItBegan() {
    long queuedAt = now();
    var unused = rounds.after("t", now());
    long duringRound = now();
    waits.get(0).complete(null);

    assertThat(rounds.after("t", queuedAt)).isCompleted();
    assertThat(rounds.after("other", queuedAt)).isNotDone();
    assertThat(rounds.after("t", duringRound)).isNotDone();
  }

  @Test
  void aSlowRoundDoesNotHoldUpTheNext() {
    var unused = rounds.after("t", now());
    CompletableFuture<Void> second = rounds.after("t", now());

    delayed.forEach(Runnable::run);
    waits.get(1).complete(null);

    assertThat(second).isCompleted();
  }

  @Test
  void aFailureReachesOnlyThoseWhoWaitedForIt() {
    long queuedAt = now();
    CompletableFuture<Void> first = rounds.after("t", now());

    waits.get(0).completeExceptionally(new IllegalStateException());

    assertThat(first).isCompletedExceptionally();
    assertThat(rounds.after("t", queuedAt)).isNotDone();
  }
}
