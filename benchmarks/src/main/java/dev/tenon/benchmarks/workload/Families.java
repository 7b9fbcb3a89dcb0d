package dev.tenon.benchmarks.workload;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Children in groups of one size, and an endless run of updates. Each update takes the greatest
 * amount of its group and makes it the least, which is the hardest case for MAX.
 */
public final class Families {
  private final int groupSize;
  private final long[] amounts;
  private long updates;

  public Families(int children, int groupSize) {
    this.groupSize = groupSize;
    this.amounts = LongStream.range(0, children).toArray();
  }

  public List<Message> children() {
    return IntStream.range(0, amounts.length).mapToObj(this::message).toList();
  }

  public List<Message> nextUpdates(int count) {
    List<Message> messages = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      int child = amounts.length - 1 - (int) (updates % amounts.length);
      amounts[child] = - ++updates;
      messages.add(message(child));
    }
    return messages;
  }

  /** Each parent's count, sum and maximum after the updates so far. */
  public Stream<ObjectNode> rows() {
    return IntStream.iterate(0, first -> first < amounts.length, first -> first + groupSize)
        .mapToObj(
            first -> {
              int end = Math.min(amounts.length, first + groupSize);
              var group = Arrays.stream(amounts, first, end).summaryStatistics();
              return Json.object()
                  .put("parent", first / groupSize)
                  .put("children", group.getCount())
                  .put("total", group.getSum())
                  .put("highest", group.getMax());
            });
  }

  private Message message(int child) {
    return new Message(
        "k" + child, "{\"parent\":" + child / groupSize + ",\"amount\":" + amounts[child] + "}");
  }
}
