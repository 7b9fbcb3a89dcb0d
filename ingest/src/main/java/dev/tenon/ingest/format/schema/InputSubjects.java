package dev.tenon.ingest.format.schema;

import dev.tenon.ingest.format.registry.SchemaId;
import dev.tenon.ingest.source.Message;
import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Schema;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which of an input's bytes name a schema.
 *
 * @param topic null for another source
 * @param keySubject null if the keys name none, as with the values
 * @param isGuess whether they only may, so that a registry which is down is not waited for
 */
public record InputSubjects(
    @Nullable String topic,
    @Nullable String keySubject,
    @Nullable String valueSubject,
    boolean isGuess) {
  public static InputSubjects of(Feed feed) {
    return new InputSubjects(
        feed.isTopic() ? feed.topic() : null,
        subject(RecordPart.of(feed, Schema.Place.KEY)),
        subject(RecordPart.of(feed, Schema.Place.VALUE)),
        false);
  }

  public static InputSubjects perhaps(String topic) {
    return new InputSubjects(
        topic,
        RecordPart.subject(topic, Schema.Place.KEY),
        RecordPart.subject(topic, Schema.Place.VALUE),
        true);
  }

  private static @Nullable String subject(RecordPart side) {
    return side.format().usesRegistry() ? side.subject() : null;
  }

  public boolean namesSchemas() {
    return keySubject != null || valueSubject != null;
  }

  public Set<SchemaId> idsIn(List<Message> messages) {
    Set<SchemaId> ids = new LinkedHashSet<>();
    Message previous = null;
    for (Message message : messages) {
      if (previous == null || !isFramedAlike(message, previous)) {
        add(keySubject, message.key(), message, ids);
        add(valueSubject, message.value(), message, ids);
        previous = message;
      }
    }
    return ids;
  }

  /** Nearly all messages name the schemas that the last one did. */
  private boolean isFramedAlike(Message one, Message other) {
    return one.headers().isEmpty()
        && other.headers().isEmpty()
        && (keySubject == null || Framing.startAlike(one.key(), other.key()))
        && (valueSubject == null || Framing.startAlike(one.value(), other.value()));
  }

  private static void add(
      @Nullable String subject, byte @Nullable [] bytes, Message message, Set<SchemaId> ids) {
    SchemaId id = subject == null ? null : Framing.idOf(subject, bytes, message.headers());
    if (id != null) {
      ids.add(id);
    }
  }
}
