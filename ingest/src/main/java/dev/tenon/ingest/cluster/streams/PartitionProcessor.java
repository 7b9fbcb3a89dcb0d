package dev.tenon.ingest.cluster.streams;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.cluster.config.ClusterNames;
import dev.tenon.ingest.cluster.partition.DeployedJob;
import dev.tenon.ingest.cluster.partition.JobPartition;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link JobPartition} from when its state has been restored until the task leaves this
 * node.
 */
final class PartitionProcessor implements Processor<byte[], byte[], Void, Void> {
  private static final Duration WHILE_BUSY = Duration.ofMillis(5);
  private static final Duration WHILE_EXPECTING_WORK = Duration.ofSeconds(1);
  private static final long TURN_NANOS = Duration.ofMillis(10).toNanos();

  private final LocalTasks tasks;
  private @Nullable Running running;

  PartitionProcessor(LocalTasks tasks) {
    this.tasks = tasks;
  }

  @Override
  public void init(ProcessorContext<Void, Void> context) {
    running = new Running(context);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Running task = requireNonNull(running);
    task.partition.accept(task.store.converter().repartitionRecord(record.value()));
    task.pace();
  }

  @Override
  public void close() {
    if (running != null) {
      running.stop();
      running = null;
    }
  }

  private final class Running {
    private final ProcessorContext<Void, Void> context;
    private final TaskStore store;
    private final JobPartition partition;
    private @Nullable Duration period;
    private Cancellable punctuation = () -> {};

    Running(ProcessorContext<Void, Void> context) {
      this.context = context;
      DeployedJob deployed = tasks.deployed();
      TaskOutput output =
          new TaskOutput(context, deployed.names().changelogTopic(deployed.job().id()));
      store = context.getStateStore(ClusterNames.STORE);
      partition = new JobPartition(deployed, store.partition(), store.replica(), output);
      store.beforeCommit(
          () -> {
            deployed.crashes().beginWork(deployed.job().id());
            partition.prepareCommit();
            store.logChanges(output::log);
            deployed.crashes().endWork(deployed.job().id());
          });
      tasks.activate(store.partition(), partition);
      pace();
    }

    /** Schedules punctuation only while there is work, since each one costs a transaction. */
    void pace() {
      Duration wanted =
          partition.hasWork() ? WHILE_BUSY : partition.expectsWork() ? WHILE_EXPECTING_WORK : null;
      if (!Objects.equals(wanted, period)) {
        period = wanted;
        punctuation.cancel();
        punctuation =
            wanted == null
                ? () -> {}
                : context.schedule(wanted, PunctuationType.WALL_CLOCK_TIME, now -> work());
      }
    }

    private void work() {
      DeployedJob deployed = tasks.deployed();
      deployed.crashes().beginWork(deployed.job().id());
      long startNanos = System.nanoTime();
      while (partition.hasWork() && System.nanoTime() - startNanos < TURN_NANOS) {
        partition.work();
      }
      deployed.crashes().endWork(deployed.job().id());
      pace();
    }

    void stop() {
      tasks.deactivate(store.partition(), partition);
      store.beforeCommit(null);
      punctuation.cancel();
    }
  }
}
