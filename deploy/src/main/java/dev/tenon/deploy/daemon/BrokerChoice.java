package dev.tenon.deploy.daemon;

import dev.tenon.ingest.broker.Broker;
import java.util.Map;

/** Where a daemon's topics are. */
public sealed interface BrokerChoice {
  /** A Kafka broker in this process, under the data folder. Port 0 picks a free one. */
  record Embedded(int port, Map<String, String> clientProperties) implements BrokerChoice {}

  record Cluster(String bootstrapServers, Map<String, String> clientProperties)
      implements BrokerChoice {}

  /** A broker that the caller made, and closes. */
  record Given(Broker broker) implements BrokerChoice {}
}
