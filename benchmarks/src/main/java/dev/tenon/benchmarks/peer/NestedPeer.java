package dev.tenon.benchmarks.peer;

import dev.tenon.benchmarks.harness.Kafka;
import dev.tenon.benchmarks.harness.Lab;
import dev.tenon.benchmarks.peer.PeerProcess.Program;
import dev.tenon.benchmarks.peer.PeerProcess.RemotePublisher;
import dev.tenon.benchmarks.workload.Shop;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The peers that publish a shop's customers with their orders, each from a JVM of its own. */
public enum NestedPeer {
  FOREIGN_KEY_STREAMS,
  FLINK,
  FLINK_MULTI_JOIN;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public RemotePublisher start(Lab lab, Kafka kafka, List<Shop.Phase> phases, String heap)
      throws IOException {
    Program program =
        this == FOREIGN_KEY_STREAMS
            ? Program.of(ForeignKeyStreams.class)
            : Program.ofFlink("NestedJoin");
    String phaseRecords =
        phases.stream().map(phase -> "" + phase.records()).collect(Collectors.joining(","));
    String stateFolder = lab.path(label()).toString();
    return new RemotePublisher(
        program.start(
            lab, label(), heap, kafka.bootstrapServers(), stateFolder, name(), phaseRecords));
  }
}
