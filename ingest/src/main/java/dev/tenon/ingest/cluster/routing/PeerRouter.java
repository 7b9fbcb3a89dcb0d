package dev.tenon.ingest.cluster.routing;

import dev.tenon.ingest.cluster.applications.Applications;
import dev.tenon.ingest.cluster.peer.PeerRequest;
import dev.tenon.ingest.cluster.peer.Peers;
import dev.tenon.ingest.cluster.streams.Application;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Job;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Puts questions to the node that holds a partition, or to all nodes. Its methods block. */
public final class PeerRouter {
  /** How long a read waits for a partition that is between owners. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(1);
  private static final Duration REPORT_PATIENCE = Duration.ofSeconds(3);
  private static final Duration PAUSE = Duration.ofMillis(25);

  /** Each waiting read holds a thread, and reads of the other partitions need some too. */
  private static final int MOST_WAITING = 8;

  private final Peers peers;
  private final NodeDirectory directory;
  private final Applications applications;
  private final Semaphore waitPermits = new Semaphore(MOST_WAITING);

  /** The nodes that let their last call time out. */
  private final Set<String> silent = ConcurrentHashMap.newKeySet();

  public PeerRouter(Peers peers, NodeDirectory directory, Applications applications) {
    this.peers = peers;
    this.directory = directory;
    this.applications = applications;
  }

  public Peers peers() {
    return peers;
  }

  /**
   * @throws TenonException with OWNER_CHANGING if no owner has answered in time
   */
  public <A> A ask(Job job, int partition, PeerRequest<A> question) {
    long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
    String problem = "No node holds it yet.";
    boolean isWaiting = false;
    try {
      for (Duration left = FIRST_PATIENCE;
          left.toMillis() > 0;
          left = Duration.ofNanos(deadlineNanos - System.nanoTime())) {
        String owner = ownerOf(job, partition);
        try {
          if (owner != null && (isWaiting || !silent.contains(owner))) {
            return call(owner, question, left).join();
          }
        } catch (CompletionException failed) {
          if (!(failed.getCause() instanceof TenonException refusal
              && refusal.code().category() == ErrorCode.Category.UNAVAILABLE)) {
            throw failed;
          }
          problem = refusal.getMessage();
        }
        isWaiting = isWaiting || waitPermits.tryAcquire();
        if (!isWaiting) {
          break;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    } finally {
      waitPermits.release(isWaiting ? 1 : 0);
    }
    throw new TenonException(
        ErrorCode.OWNER_CHANGING,
        "Partition %d of %s is changing its owner. Try again shortly. %s"
            .formatted(partition, job.name(), problem));
  }

  private <A> CompletableFuture<A> call(
      String address, PeerRequest<A> question, Duration patience) {
    long startNanos = System.nanoTime();
    return peers
        .ask(address, question, patience)
        .whenComplete(
            (answer, failure) -> {
              if (failure != null && System.nanoTime() - startNanos >= FIRST_PATIENCE.toNanos()) {
                silent.add(address);
              } else {
                silent.remove(address);
              }
            });
  }

  private @Nullable String ownerOf(Job job, int partition) {
    Application application = applications.of(job.id());
    if (application == null) {
      return null;
    }
    return application.tasks().partition(partition) != null
        ? peers.ownAddress()
        : application.ownerOf(partition);
  }

  /** Each node's answer by its address, which is empty for a node that gave none. */
  public <A> SortedMap<String, Optional<A>> askAll(Set<String> addresses, PeerRequest<A> question) {
    SortedMap<String, CompletableFuture<Optional<A>>> asked = new TreeMap<>();
    for (String address : addresses) {
      asked.put(
          address,
          call(address, question, REPORT_PATIENCE)
              .handle((answer, failure) -> Optional.ofNullable(answer)));
    }
    SortedMap<String, Optional<A>> answers = new TreeMap<>();
    asked.forEach((address, answer) -> answers.put(address, answer.join()));
    return answers;
  }

  public SortedMap<String, Optional<PeerRequest.Reported>> nodeReports() {
    return askAll(directory.addresses(), new PeerRequest.Report());
  }
}
