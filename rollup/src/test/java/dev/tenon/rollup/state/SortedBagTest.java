package dev.tenon.rollup.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SortedBagTest {
  private static final byte[] KEY = {1};
  private static final Codec<String> TEXT =
      new Codec<>() {
        @Override
        public void write(String element, ByteWriter out) {
          out.writeSized(element.getBytes(UTF_8));
        }

        @Override
        public String read(ByteReader in) {
          return new String(in.readSized(), UTF_8);
        }
      };

  /** The first letter settles some comparisons, and leaves others to the decoded elements. */
  private static final StoredOrder<String> ORDER =
      new StoredOrder<>() {
        @Override
        public int compare(String one, String other) {
          return one.compareTo(other);
        }

        @Override
        public int compareLeading(byte[] array, int start, int end, String probe) {
          return Integer.compare(new ByteReader(array, start, end).readSized()[0], probe.charAt(0));
        }
      };

  private final MapState state = new MapState();

  static IntStream seeds() {
    return IntStream.range(0, 25);
  }

  private BagEntry<String> open() {
    return new BagEntry<>(state, KEY, TEXT, ORDER);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void behavesAsASortedListThroughGrowthAndShrinkage(int seed) {
    Random random = new Random(seed);
    String padding = "x".repeat(List.of(0, 40, 700, 5000).get(seed % 4));
    List<String> model = new ArrayList<>();
    for (int round = 0; round < 40; round++) {
      BagEntry<String> entry = open();
      for (int step = random.nextInt(60); step > 0; step--) {
        String element = random.nextInt(500) + padding;
        if (random.nextInt(40) > round) {
          entry.bag().add(element);
          model.add(element);
        } else {
          String victim =
              model.isEmpty() || random.nextInt(4) == 0
                  ? element
                  : model.get(random.nextInt(model.size()));
          assertThat(entry.bag().remove(victim)).isEqualTo(model.remove(victim));
        }
      }
      entry.save(state);
      Collections.sort(model);
      assertSame(open().bag(), model, random.nextInt(500) + padding);
    }
    BagEntry<String> entry = open();
    model.forEach(entry.bag()::remove);
    entry.save(state);
    assertThat(state.size()).as("entries left by an emptied bag").isZero();
  }

  private static void assertSame(SortedBag<String> bag, List<String> model, String probe) {
    assertThat(bag).containsExactlyElementsOf(model);
    assertThat(bag.size()).isEqualTo(model.size());
    assertThat(bag.find(probe)).isEqualTo(model.contains(probe) ? probe : null);
    assertThat(bag.skipping(element -> element.compareTo(probe) < 0))
        .toIterable()
        .containsExactlyElementsOf(
            model.stream().filter(element -> element.compareTo(probe) >= 0).toList());
    if (!model.isEmpty()) {
      assertThat(List.of(bag.first(), bag.last()))
          .containsExactly(model.get(0), model.get(model.size() - 1));
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keepsItsFirstElementsWithinALimit(int seed) {
    Random random = new Random(seed);
    int limit = List.of(0, 1, 5, 300).get(seed % 4);
    String padding = "x".repeat(random.nextInt(200));
    List<String> model = new ArrayList<>();
    for (int round = 0; round < 5; round++) {
      BagEntry<String> entry = open();
      for (int step = random.nextInt(1_000); step > 0; step--) {
        // Later elements tend to win, so many cells come and go in one node.
        model.add((9_000 - model.size() - random.nextInt(400)) + padding);
        entry.bag().addWithin(model.get(model.size() - 1), limit);
      }
      entry.save(state);
      assertSame(open().bag(), model.stream().sorted().limit(limit).toList(), "7" + padding);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void takesRunsOfElementsInAnyOrder(int seed) {
    Random random = new Random(seed);
    String padding = "x".repeat(List.of(0, 40, 700).get(seed % 3));
    List<String> model = new ArrayList<>();
    for (int round = 0; round < 8; round++) {
      BagEntry<String> entry = open();
      for (int runs = 1 + random.nextInt(3); runs > 0; runs--) {
        List<String> run = new ArrayList<>();
        random.ints(random.nextInt(300), 0, 5_000).forEach(number -> run.add(number + padding));
        Collections.sort(run);
        for (int swaps = random.nextInt(4); swaps > 0 && !run.isEmpty(); swaps--) {
          Collections.swap(run, random.nextInt(run.size()), random.nextInt(run.size()));
        }
        entry.bag().addAll(run);
        model.addAll(run);
        for (int i = random.nextInt(100); i > 0 && !model.isEmpty(); i--) {
          assertThat(entry.bag().remove(model.remove(random.nextInt(model.size())))).isTrue();
        }
      }
      entry.save(state);
      Collections.sort(model);
      assertSame(open().bag(), model, random.nextInt(5_000) + padding);
    }
  }

  @Test
  void noPageKeepsARemovedElement() {
    List<String> elements =
        IntStream.range(0, 600).mapToObj(i -> "<" + i + ">" + "x".repeat(300)).toList();
    BagEntry<String> written = open();
    elements.forEach(written.bag()::add);
    written.save(state);
    List<String> victims = new ArrayList<>(elements);
    Collections.shuffle(victims, new Random(1));

    for (String victim : victims) {
      BagEntry<String> entry = open();
      entry.bag().remove(victim);
      entry.save(state);
      assertThat(
              IntStream.range(0, 400)
                  .mapToObj(page -> state.get(page == 0 ? KEY : EntryKind.PAGE.key(page, KEY))))
          .noneMatch(bytes -> bytes != null && new String(bytes, UTF_8).contains(victim));
    }
  }

  @Test
  void oneMoreElementRewritesOnlyAFewPagesOfALargeBag() {
    BagEntry<String> entry = open();
    IntStream.range(0, 100_000).forEach(number -> entry.bag().add("element " + number));
    entry.save(state);
    long before = state.bytesWritten();

    BagEntry<String> again = open();
    again.bag().add("element 5000 and a half");
    again.save(state);

    assertThat(state.bytesWritten() - before).isLessThan(5 * BagNode.SPLIT_BYTES);
  }

  @Test
  void erasingDeletesEveryPage() {
    BagEntry<String> entry = open();
    IntStream.range(0, 50_000).forEach(number -> entry.bag().add("element " + number));
    entry.save(state);
    assertThat(state.size()).isGreaterThan(100);

    BagEntry<String> again = open();
    again.bag().erase();
    again.save(state);

    assertThat(state.size()).isZero();
  }

  @Test
  void aWalkKeepsNoPages() {
    BagEntry<String> written = open();
    IntStream.range(0, 5_000).forEach(i -> written.bag().add("element " + i));
    written.save(state);
    SortedBag<String> bag = open().bag();

    // A page that was kept would give the same objects again.
    assertThat(bag.iterator().next())
        .isEqualTo(bag.iterator().next())
        .isNotSameAs(bag.iterator().next());
  }
}
