package dev.tenon.ingest.source;

import dev.tenon.rollup.plan.Feed;
import dev.tenon.rollup.plan.Start;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One input of a reader. Two may name one topic, each with positions of its own.
 *
 * @param input the number that its deliveries carry
 * @param start where partitions without a position begin
 * @param topicId the topic that the positions are in; null if nothing has been read yet
 * @param positions the next offset to read, by partition
 * @param bookmarks the last of each partition that has one. It is at the position or before it.
 * @param takesTombstones whether a tombstone that compaction removed unread is a gap
 * @param wasIdle whether nothing has been written to the topic since the bookmarks were made
 * @param table the feed, if the input keeps only the last record of each key. Of what a {@link
 *     Publisher#writeRowsOf publisher of those rows} writes, it may be spared the others
 */
public record Subscription(
    int input,
    String topic,
    Start start,
    @Nullable String topicId,
    Map<Integer, Long> positions,
    Map<Integer, Bookmark> bookmarks,
    boolean takesTombstones,
    boolean wasIdle,
    @Nullable Feed table) {
  public Subscription(
      int input,
      String topic,
      Start start,
      @Nullable String topicId,
      Map<Integer, Long> positions,
      Map<Integer, Bookmark> bookmarks) {
    this(input, topic, start, topicId, positions, bookmarks, false, false, null);
  }

  public Subscription(
      int input,
      String topic,
      Start start,
      @Nullable String topicId,
      Map<Integer, Long> positions) {
    this(input, topic, start, topicId, positions, Map.of());
  }

  public Subscription forTable(Feed feed) {
    return new Subscription(
        input, topic, start, topicId, positions, bookmarks, takesTombstones, wasIdle, feed);
  }
}
