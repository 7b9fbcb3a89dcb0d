package dev.tenon.ingest.kafka;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs when an outage begins and when it ends, however many clients run into it. */
final class Outages {
  private static final Logger LOG = LoggerFactory.getLogger(Outages.class);

  private final Set<String> subjects = ConcurrentHashMap.newKeySet();

  void begin(String subject, String explanation) {
    if (subjects.add(subject)) {
      LOG.warn("{}", explanation);
    }
  }

  void end(String subject) {
    if (subjects.remove(subject)) {
      LOG.info("{} is available again.", subject);
    }
  }

  boolean affects(String subject) {
    return subjects.contains(subject);
  }
}
