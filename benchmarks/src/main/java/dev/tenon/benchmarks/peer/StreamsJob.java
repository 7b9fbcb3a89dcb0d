package dev.tenon.benchmarks.peer;

import dev.tenon.benchmarks.harness.BenchmarkFailure;
import dev.tenon.benchmarks.harness.Job;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * Runs a Kafka Streams application from nothing, timed from its first record until it has committed
 * its last. Joining the group, making topics and closing are not counted.
 */
final class StreamsJob implements Job {
  static final Duration END_CHECK_INTERVAL = Duration.ofMillis(10);

  private final String name;
  private final StreamsApp app;
  private final Kafka kafka;
  private final List<String> topics;
  private final String stateFolder;
  private final Intake.Opener intakes;

  StreamsJob(String name, StreamsApp app, Kafka kafka, List<String> topics, String stateFolder) {
    this(
        name,
        app,
        kafka,
        topics,
        stateFolder,
        (broker, inputs, id) -> DirectIntake.open(broker, inputs));
  }

  StreamsJob(
      String name,
      StreamsApp app,
      Kafka kafka,
      List<String> topics,
      String stateFolder,
      Intake.Opener intakes) {
    this.name = name;
    this.app = app;
    this.kafka = kafka;
    this.topics = topics;
    this.stateFolder = stateFolder;
    this.intakes = intakes;
  }

  @Override
  public Outcome pass(int number) throws Exception {
    // Another JVM of the same peer may have left offsets on this broker.
    String id = name + "-" + ProcessHandle.current().pid() + "-" + number;
    String output = id + "-output";
    app.prepare(kafka, output);
    Intake intake = intakes.open(kafka, topics, id);
    KafkaStreams streams = assemble(id, output, intake);
    Outcome outcome;
    try (streams) {
      streams.start();
      Wait.until(
          id + " to commit its last record",
          () -> {
            if (streams.state().hasStartedOrFinishedShuttingDown()) {
              throw new BenchmarkFailure(id + " stopped");
            }
            return intake.sawAll() && intake.isCommittedAt(kafka.committedOffsets(id));
          });
      outcome = new Outcome(intake.seconds(), app.rows(streams, kafka, output));
    }
    streams.cleanUp();
    kafka.deleteTopicsStartingWith(id + "-");
    return outcome;
  }

  private KafkaStreams assemble(String id, String output, Intake intake) {
    var builder = new StreamsBuilder();
    app.build(builder, intake.lead(builder), intake.consumed(), output)
        .process(() -> new CommitAtEnd(intake));
    Properties settings = settings(id, kafka.bootstrapServers(), stateFolder, app.settings());
    return new KafkaStreams(builder.build(settings), settings);
  }

  /** What all Kafka Streams peers share, and then {@code own}. */
  static Properties settings(
      String id, String bootstrapServers, String stateFolder, Map<String, Object> own) {
    var settings = new Properties();
    settings.putAll(Kafka.FETCH_SETTINGS);
    settings.putAll(Kafka.PRODUCE_SETTINGS);

    settings.setProperty("application.id", id);
    settings.setProperty("bootstrap.servers", bootstrapServers);
    settings.setProperty("state.dir", stateFolder);
    settings.setProperty("num.stream.threads", Integer.toString(Peer.threads()));
    settings.setProperty("commit.interval.ms", "30000");
    settings.setProperty("producer.transaction.timeout.ms", "300000");
    settings.setProperty("max.task.idle.ms", "-1");
    settings.setProperty("topology.optimization", "all");
    settings.setProperty("poll.ms", Long.toString(END_CHECK_INTERVAL.toMillis()));
    settings.putAll(own);
    return settings;
  }

  /** Spares the peer the rest of its commit interval once the input has run out. */
  private record CommitAtEnd(Intake intake) implements Processor<String, byte[], Void, Void> {
    @Override
    public void init(ProcessorContext<Void, Void> context) {
      context.schedule(
          END_CHECK_INTERVAL,
          PunctuationType.WALL_CLOCK_TIME,
          now -> {
            if (intake.sawAll()) {
              context.commit();
            }
          });
    }

    @Override
    public void process(Record<String, byte[]> record) {}
  }
}
