package dev.tenon.ingest.job.ordering;

import static java.util.Objects.requireNonNull;

import dev.tenon.ingest.format.Decoder;
import dev.tenon.ingest.job.input.Feeder;
import dev.tenon.ingest.source.Delivery;
import dev.tenon.ingest.source.Message;
import dev.tenon.rollup.api.Topics;
import dev.tenon.rollup.data.bytes.Prefetch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition's records that wait to enter a continuous query. Each is first taken into a run,
 * and the input's position passes it once it has been fed.
 */
final class PartitionQueue implements TimeOrderedMerge.RecordQueue {
  /** Beyond this, the reader is asked to fetch other partitions first. */
  private static final long MOST_BYTES = 1_536 << 10;

  private static final int OVERHEAD_BYTES = 160;

  private static final int RECORDS_PER_PIECE = 512;
  private static final int PIECES_DECODED_AHEAD = 2;

  /** Fewer records are decoded in less time than another thread takes to wake. */
  private static final int LEAST_WORTH_SHARING = 64;

  /**
   * A part of a delivery that is decoded in one go.
   *
   * @param number of the delivery, counted over all of the query's partitions
   */
  private record Piece(
      Delivery.Batch batch, int size, long number, long bytes, DecodeAhead.Task decoding) {}

  final Feeder.Target target;
  private final InputPartition id;
  private final int partition;
  private final DecodeAhead decodeAhead;
  private final Deque<Piece> untaken = new ArrayDeque<>();
  private final Deque<Piece> unpassed = new ArrayDeque<>();
  private long bytes;
  private long deliveredTo;

  // The partition's latest known end offset and the one before; 0 if it held nothing.
  private long end;
  private long earlierEnd;

  // How many messages of the first unpassed piece have been fed, and how many the position counts.
  private int passed;
  private int settled;

  /** How many messages of the first untaken piece have been taken. */
  private int taken;

  // The part of that piece that is decoded, and the place of the head in it.
  private DecodedRecord @Nullable [] decoded;
  private int headIndex;
  private boolean isWithinMessage;

  PartitionQueue(Feeder.Target target, InputPartition id, DecodeAhead decodeAhead) {
    this.target = target;
    this.id = id;
    partition = id.partition();
    this.decodeAhead = decodeAhead;
    isWithinMessage = target.input().isWithinMessage(partition);
    deliveredTo = target.input().subscription(false).positions().getOrDefault(partition, 0L);
  }

  /** Returns how many bytes that adds. */
  long add(Delivery.Batch batch, long number) {
    List<Message> messages = batch.messages();
    long batchBytes = batch.byteCount() + (long) messages.size() * OVERHEAD_BYTES;
    long unqueuedBytes = batchBytes;
    int from = 0;
    for (; from + RECORDS_PER_PIECE < messages.size(); from += RECORDS_PER_PIECE) {
      long share = batchBytes * RECORDS_PER_PIECE / messages.size();
      enqueue(batch.part(from, from + RECORDS_PER_PIECE), number, share);
      unqueuedBytes -= share;
    }
    enqueue(batch.part(from, messages.size()), number, unqueuedBytes);
    bytes += batchBytes;
    deliveredTo = batch.nextOffset();
    dropTaken();
    dropPassed();
    offerNextPieces();
    return batchBytes;
  }

  private void enqueue(Delivery.Batch part, long number, long partBytes) {
    var decoding =
        new DecodeAhead.Task(() -> DecodedRecord.of(target.input(), partition, part.messages()));
    Piece piece = new Piece(part, part.messages().size(), number, partBytes, decoding);
    untaken.add(piece);
    unpassed.add(piece);
  }

  private void offerNextPieces() {
    Iterator<Piece> pieces = untaken.iterator();
    for (int place = 0; place <= PIECES_DECODED_AHEAD && pieces.hasNext(); place++) {
      Piece piece = pieces.next();
      if (piece.size >= LEAST_WORTH_SHARING) {
        decodeAhead.offer(piece.decoding);
      }
    }
  }

  long bytes() {
    return bytes;
  }

  @Override
  public InputPartition id() {
    return id;
  }

  @Override
  public boolean isEmpty() {
    return untaken.isEmpty();
  }

  /**
   * @param mostWaitingBytes of all the query's queues
   */
  boolean isFull(long mostWaitingBytes) {
    return bytes > Math.min(MOST_BYTES, mostWaitingBytes);
  }

  /** Takes note of new {@link EndOffsets}. */
  void expect(Topics.Bounds bounds) {
    boolean holdsAny =
        partition < bounds.ends().size()
            && bounds.starts().get(partition) < bounds.ends().get(partition);
    earlierEnd = end;
    end = holdsAny ? bounds.ends().get(partition) : 0;
  }

  /** Whether records below the known end offset have yet to be delivered. */
  boolean hasUnread() {
    return deliveredTo < end;
  }

  /**
   * Whether the head is known to have been written before the latest end offsets were asked for.
   */
  boolean isOlderThanEndOffsets() {
    return head().offset() < earlierEnd;
  }

  /** The number of the delivery that brought the head. */
  long deliveryNumber() {
    return untaken.getFirst().number;
  }

  DecodedRecord head() {
    if (decoded == null) {
      offerNextPieces();
      decoded = decodeAhead.finish(untaken.getFirst().decoding);
      headIndex = 0;
    } else if (headIndex == decoded.length) {
      List<Message> messages = untaken.getFirst().batch.messages();
      decoded =
          DecodedRecord.of(target.input(), partition, messages.subList(taken, messages.size()));
      headIndex = 0;
    }
    return decoded[headIndex];
  }

  /** The rest of a message goes first, so that the order does not depend on where it was cut. */
  long headTimeMicros() {
    return isWithinMessage ? Long.MIN_VALUE : head().timeMicros();
  }

  /** If that is a part of a message, {@link #pass} it before asking for the next. */
  DecodedRecord take() {
    DecodedRecord first = head();
    isWithinMessage = first.nextIndex() != Decoder.DONE;
    if (++headIndex % Prefetch.BATCH == 1) {
      DecodedRecord.prefetchTimes(requireNonNull(decoded), headIndex);
    }
    if (!isWithinMessage) {
      taken++;
      dropTaken();
    }
    return first;
  }

  private void dropTaken() {
    while (!untaken.isEmpty() && taken == untaken.getFirst().size) {
      untaken.removeFirst();
      decoded = null;
      taken = 0;
    }
  }

  /** Notes that the oldest record that was taken has been fed. */
  void pass(DecodedRecord record) {
    if (record.nextIndex() == Decoder.DONE) {
      passed++;
      dropPassed();
    } else {
      advance();
      target
          .input()
          .stopWithin(
              partition, unpassed.getFirst().batch.messages().get(passed), record.nextIndex());
    }
  }

  private void dropPassed() {
    while (!unpassed.isEmpty() && passed == unpassed.getFirst().size) {
      advance();
      bytes -= unpassed.removeFirst().bytes;
      passed = 0;
      settled = 0;
    }
  }

  /** Moves the input's position past what has been fed. */
  void settle() {
    if (passed > settled) {
      advance();
    }
  }

  private void advance() {
    target.input().advance(unpassed.getFirst().batch.part(settled, passed));
    settled = passed;
  }
}
