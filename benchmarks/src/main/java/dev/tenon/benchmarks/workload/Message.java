package dev.tenon.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

/** One Kafka record. */
public record Message(String key, byte[] value) {
  public Message(String key, String value) {
    this(key, value.getBytes(UTF_8));
  }
}
