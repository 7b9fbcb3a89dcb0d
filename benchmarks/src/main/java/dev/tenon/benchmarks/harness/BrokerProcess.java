package dev.tenon.benchmarks.harness;

import dev.tenon.deploy.broker.Durability;
import dev.tenon.deploy.broker.EmbeddedBroker;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/** Prints its broker's address, and serves until its input is closed. */
public final class BrokerProcess {
  private BrokerProcess() {}

  public static void main(String[] arguments) throws IOException {
    try (var broker = EmbeddedBroker.start(Path.of(arguments[0]), 0, Durability.KAFKA_DEFAULTS)) {
      System.out.println(broker.bootstrapServers());
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }
}
