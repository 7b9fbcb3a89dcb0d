package dev.tenon.benchmarks.peer;

import dev.tenon.benchmarks.harness.Child;
import dev.tenon.benchmarks.harness.Job;
import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.harness.Race;
import dev.tenon.benchmarks.peer.PeerProcess.Program;
import dev.tenon.benchmarks.workload.Customers;
import dev.tenon.benchmarks.workload.Json;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The peers that read topics. Each lives in a JVM of its own, and does a pass when told to. */
public enum Peer {
  PARSE_LIMIT,
  USUAL_STREAMS,
  REPARTITIONING_STREAMS,
  FASTEST_STREAMS,
  KTABLE_JOIN,
  STREAM_TABLE_JOIN,
  WINDOWED_COUNT,
  FLINK;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Starts this peer's JVM and enters it in {@code race}. */
  public void enter(Race race, Lab lab, Kafka kafka, List<String> topics, String heap)
      throws IOException {
    Running peer = start(lab, kafka, topics, heap);
    race.enter(label(), peer.process(), peer);
  }

  /** A peer's JVM, waiting for its next pass. */
  public record Running(Child process) implements Job {
    @Override
    public Outcome pass(int number) throws IOException {
      process.tell(Integer.toString(number));
      return Json.MAPPER.readValue(process.nextLine(), Outcome.class);
    }
  }

  public Running start(Lab lab, Kafka kafka, List<String> topics, String heap) throws IOException {
    Program program = this == FLINK ? Program.ofFlink("LatestMerge") : Program.of(Peer.class);
    return new Running(
        program.start(
            lab,
            label(),
            heap,
            name(),
            kafka.bootstrapServers(),
            String.join(",", topics),
            lab.path(label()).toString()));
  }

  public static void main(String[] arguments) {
    PeerProcess.serveJob(
        () ->
            valueOf(arguments[0])
                .job(new Kafka(arguments[1]), List.of(arguments[2].split(",")), arguments[3]));
  }

  private Job job(Kafka kafka, List<String> topics, String stateFolder) {
    return switch (this) {
      case PARSE_LIMIT -> new ParseLimit(kafka, topics);
      case USUAL_STREAMS -> new StreamsJob(label(), Cogroup.usual(), kafka, topics, stateFolder);
      case REPARTITIONING_STREAMS ->
          new StreamsJob(
              label(), Cogroup.usual(), kafka, topics, stateFolder, RepartitionedIntake::open);
      case FASTEST_STREAMS ->
          new StreamsJob(label(), Cogroup.fastest(), kafka, topics, stateFolder);
      case KTABLE_JOIN -> new StreamsJob(label(), new TableJoin(), kafka, topics, stateFolder);
      case STREAM_TABLE_JOIN ->
          new StreamsJob(label(), new StreamTableJoin(), kafka, topics, stateFolder);
      case WINDOWED_COUNT ->
          new StreamsJob(label(), new WindowedCount(), kafka, topics, stateFolder);
      case FLINK -> throw new IllegalStateException("Flink has a main class of its own");
    };
  }

  /** A thread per core, as far as the partitions go. */
  public static int threads() {
    return Math.min(Runtime.getRuntime().availableProcessors(), Customers.PARTITIONS);
  }
}
