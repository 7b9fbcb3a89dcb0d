package dev.tenon.benchmarks.peer;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/**
 * Makes a stream thread commit as soon as it has nothing to read. Each stage of a topology sees
 * only what the one before has committed, so a long interval would leave it waiting, and a short
 * one would keep emptying the record caches.
 */
final class CommitWhenDry extends DefaultKafkaClientSupplier {
  private enum Stage {
    COMMITTED,
    READING,
    DRY
  }

  private static final ThreadLocal<Stage> STAGE = ThreadLocal.withInitial(() -> Stage.COMMITTED);

  private volatile boolean hasRead;

  boolean hasRead() {
    return hasRead;
  }

  @Override
  public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
    var bytes = new ByteArrayDeserializer();
    return new KafkaConsumer<>(settings, bytes, bytes) {
      @Override
      public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        ConsumerRecords<byte[], byte[]> records = super.poll(timeout);
        if (!records.isEmpty()) {
          hasRead = true;
          STAGE.set(Stage.READING);
        } else if (STAGE.get() == Stage.READING) {
          STAGE.set(Stage.DRY);
        }
        return records;
      }
    };
  }

  /** For a task on each thread. A commit that one task asks for covers all of its thread's. */
  Processor<String, byte[], Void, Void> committer() {
    return new Processor<>() {
      @Override
      public void init(ProcessorContext<Void, Void> context) {
        context.schedule(
            StreamsJob.END_CHECK_INTERVAL,
            PunctuationType.WALL_CLOCK_TIME,
            now -> {
              if (STAGE.get() == Stage.DRY) {
                STAGE.set(Stage.COMMITTED);
                context.commit();
              }
            });
      }

      @Override
      public void process(Record<String, byte[]> record) {}
    };
  }
}
