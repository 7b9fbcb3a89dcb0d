package dev.tenon.ingest.source;

import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.plan.Feed;
import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches so that each is seen whole or not at all, and remembers which was the last. Calls
 * block, for as long as the broker makes progress, and throw {@link TenonException} when they fail.
 */
public interface Publisher extends AutoCloseable {
  /**
   * What was recorded with a batch.
   *
   * @param isOwn whether this very object wrote it, and not another holder of its id
   */
  record Mark(long value, boolean isOwn) {}

  /** Rows need a topic to themselves, so all who would publish there share this id. */
  static String idOfTopic(String topic) {
    return "tenon-topic-" + topic;
  }

  /** The last mark written under this id, committed or not. Asking disturbs no other holder. */
  @Nullable Mark lastWritten();

  /**
   * Shuts out other holders of this id and settles what they began. Call it before publishing, and
   * again after any failure, since a failed {@link #publish} may still have taken effect.
   */
  void takeOver();

  /** The mark of the last batch that was published under this id. Call {@link #takeOver} first. */
  @Nullable Mark lastCommitted();

  /**
   * @throws RefusedRecords if the broker will never take some of them. It has then had no effect
   */
  void publish(long mark, Iterator<Topics.Outgoing> records);

  /**
   * Says that it publishes whole rows in the feed's formats. For any thread.
   *
   * @param replacesRow whether a table of that feed takes a record. Only {@link #publish} calls it
   */
  default void writeRowsOf(Feed feed, Predicate<Message> replacesRow) {}

  @Override
  void close();
}
