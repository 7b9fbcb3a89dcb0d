package dev.tenon.ingest.source.kafka;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Lets callers share a request without ever getting an answer from before their call: all who
 * arrive while one is under way share the next.
 */
final class SharedRequests<K, T> {
  private final Function<K, CompletableFuture<T>> request;

  /** Has an entry for each key with a request under way: those who wait for the next. */
  private final Map<K, List<CompletableFuture<T>>> waiting = new HashMap<>();

  /** The request reports failure through its future, and never throws. */
  SharedRequests(Function<K, CompletableFuture<T>> request) {
    this.request = request;
  }

  CompletableFuture<T> ask(K key) {
    var answer = new CompletableFuture<T>();
    synchronized (this) {
      List<CompletableFuture<T>> next = waiting.putIfAbsent(key, new ArrayList<>());
      if (next != null) {
        next.add(answer);
        return answer;
      }
    }
    send(key, List.of(answer));
    return answer;
  }

  private void send(K key, List<CompletableFuture<T>> callers) {
    var unused =
        request
            .apply(key)
            .whenComplete(
                (value, failure) -> {
                  sendNext(key);
                  for (CompletableFuture<T> caller : callers) {
                    if (failure == null) {
                      caller.complete(value);
                    } else {
                      caller.completeExceptionally(failure);
                    }
                  }
                });
  }

  private void sendNext(K key) {
    List<CompletableFuture<T>> next;
    synchronized (this) {
      next = requireNonNull(waiting.remove(key));
      if (next.isEmpty()) {
        return;
      }
      waiting.put(key, new ArrayList<>());
    }
    send(key, next);
  }
}
