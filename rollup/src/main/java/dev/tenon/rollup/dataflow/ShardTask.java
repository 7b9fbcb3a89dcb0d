package dev.tenon.rollup.dataflow;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.bytes.Prefetch;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.operator.Slice;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.FieldNameCandidates;
import dev.tenon.rollup.state.Timers;
import dev.tenon.rollup.store.Shard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a stage's operator on one shard, and is that operator's context. */
final class ShardTask implements Operator.Context {
  /** Readers wait while the shard is written, so its lock is released after this many keys. */
  private static final int KEYS_PER_WRITE = 256;

  /** A sweep is a timer that is always due, and whose key is the last one swept. */
  private static final long SWEEP = Long.MIN_VALUE;

  /** Timers stay decoded from write to write, until a commit or until so many have changed. */
  private static final int MOST_UNSAVED_TIMERS = 256;

  /** An operator keeps its last key's buffers for reuse, so it is replaced after a larger key. */
  private static final int MOST_KEPT_BYTES = 256 << 10;

  private final int index;
  private final Stage stage;
  private final Shard shard;
  private final Supplier<Operator> newOperator;
  private final KeyTransaction transaction;
  private final ShardSlice slice;
  private final ShardCounters counters;
  private final FieldNameCandidates candidateNames = new FieldNameCandidates();
  private final List<ChangeListener> listeners;
  private final KeyWatchers keyWatchers;
  private final @Nullable StreamTime streamTime;
  private final boolean mayReorder;
  private final Consumer<Rejection> deadLetters;
  private Operator operator;
  private long keyBytes;
  private long nextDueMicros;
  private @Nullable Timers timers;

  // Valid only during one write to the shard.
  private @Nullable Dispatch dispatch;
  private long nowMicros;

  ShardTask(
      Stage stage,
      int index,
      Stage.Setup setup,
      List<ChangeListener> listeners,
      KeyWatchers keyWatchers,
      @Nullable StreamTime streamTime) {
    this.stage = stage;
    this.index = index;
    this.listeners = listeners;
    this.keyWatchers = keyWatchers;
    this.streamTime = streamTime;
    slice = new ShardSlice(stage);
    shard = setup.space().shard(index);
    mayReorder = !setup.ownership().equals(KeyOwnership.ALL);
    deadLetters = setup.deadLetters();
    newOperator = () -> PlanOperators.operatorFor(setup.node(), setup.job());
    operator = newOperator.get();
    counters = shard.read(state -> new ShardCounters(setup.job().inputs().size(), state));
    transaction = new KeyTransaction(shard, counters);
    nextDueMicros = shard.read(state -> new Timers(state).nextDueMicros());
  }

  /**
   * Applies a batch's changes, each key's at once.
   *
   * @param unfinished takes what the operator postpones, and the keys for which there is no room
   */
  void apply(List<KeyChanges> groups, long now, Dispatch out, Consumer<KeyChanges> unfinished) {
    for (int start = 0; start < groups.size(); start += KEYS_PER_WRITE) {
      List<KeyChanges> some =
          groups.subList(start, Math.min(groups.size(), start + KEYS_PER_WRITE));
      write(now, out, () -> applyAll(some, unfinished));
    }
  }

  /** Applies or resumes one key's changes, and returns what is left of them, in order. */
  List<KeyChanges> apply(KeyChanges group, long now, Dispatch out) {
    List<KeyChanges> left = new ArrayList<>(0);
    write(now, out, () -> applyOrKeep(group, left::add));
    return left;
  }

  /** Applies one key's changes at a time of their own, as part of a {@link #write}. */
  void applyWithinWrite(KeyChanges group, long now, Consumer<KeyChanges> unfinished) {
    nowMicros = now;
    applyOrKeep(group, unfinished);
  }

  private void applyAll(List<KeyChanges> groups, Consumer<KeyChanges> unfinished) {
    for (int start = 0; start < groups.size(); start += Prefetch.BATCH) {
      List<KeyChanges> next =
          groups.subList(start, Math.min(groups.size(), start + Prefetch.BATCH));
      long[] hashes = new long[next.size()];
      Arrays.setAll(hashes, i -> next.get(i).hash());
      shard.prefetch(hashes);
      ChangePrefetch.run(next);
      for (KeyChanges group : next) {
        if (operator.relaysRecords() || slice.hasRoomFor(0)) {
          applyOrKeep(group, unfinished);
        } else {
          unfinished.accept(group);
        }
      }
    }
  }

  private void applyOrKeep(KeyChanges group, Consumer<KeyChanges> unfinished) {
    byte[] cursor = group.cursor();
    keyWatchers.touch(group.key());
    transaction.begin();
    try {
      if (cursor == null) {
        operator.apply(group.key(), group.changes(), this);
      } else {
        operator.resume(group.key(), group.changes(), cursor, this);
      }
    } catch (RuntimeException failure) {
      recover(group, failure, unfinished);
      return;
    }
    commit(unfinished);
  }

  /** Returns whether the operator has postponed anything. */
  private boolean commit(Consumer<KeyChanges> unfinished) {
    transaction.commit();
    if (keyBytes > MOST_KEPT_BYTES) {
      operator = newOperator.get();
    }
    keyBytes = 0;
    KeyChanges postponed = slice.takePostponed();
    if (postponed != null) {
      unfinished.accept(postponed);
    }
    return postponed != null;
  }

  private void rollBack() {
    transaction.rollBack();
    var unused = slice.takePostponed();
    // It may have cached what was undone.
    operator = newOperator.get();
  }

  /** Finds the change that fails. It becomes a dead letter if it can, and else stops the job. */
  private void recover(
      KeyChanges group, RuntimeException failure, Consumer<KeyChanges> unfinished) {
    boolean hadEffects = transaction.hasEffects();
    rollBack();
    if (group.cursor() == null && group.changes().size() > 1) {
      applyOneByOne(group, unfinished);
    } else if (group.cursor() != null || !reject(group.key(), group.first(), failure, hadEffects)) {
      Change change = group.first();
      Row record = change.after() != null ? change.after() : change.before();
      stage.fault().set(group.key(), record == null ? Origin.NONE : record.origin(), failure);
      unfinished.accept(group);
    }
  }

  private void applyOneByOne(KeyChanges group, Consumer<KeyChanges> unfinished) {
    List<Change> changes = group.changes();
    List<KeyChanges> left = new ArrayList<>();
    int done = 0;
    while (done < changes.size() && left.isEmpty()) {
      applyOrKeep(new KeyChanges(group.key(), group.hash(), changes.get(done++)), left::add);
    }
    left.forEach(unfinished);
    if (done < changes.size()) {
      unfinished.accept(KeyChanges.of(group.key(), changes.subList(done, changes.size()), null));
    }
  }

  /**
   * Makes a dead letter of a row that is too large to store, or that the operator could not even
   * begin on. Returns whether it did.
   */
  private boolean reject(Key key, Change change, RuntimeException failure, boolean hadEffects) {
    Row record = change.after();
    ErrorCode code =
        failure instanceof TenonException expected ? expected.code() : ErrorCode.INTERNAL_ERROR;
    boolean isRecordsFault =
        code == ErrorCode.LIMIT_EXCEEDED
            || (code != ErrorCode.STORAGE_UNAVAILABLE && !hadEffects && change.before() == null);
    if (record == null || !isRecordsFault) {
      return false;
    }
    try {
      if (!operator.refuse(key, change, this)) {
        return false;
      }
    } catch (RuntimeException again) {
      rollBack();
      return false;
    }
    transaction.commit();
    requireNonNull(dispatch).reject(deadLetters, Rejection.of(record, failure));
    return true;
  }

  /** Fires some of the timers that are due by {@code until}, unless the budget is spent. */
  void fire(long until, long now, Dispatch out, Consumer<KeyChanges> unfinished) {
    if (nextDueMicros > until || !stage.mayWork()) {
      return;
    }
    write(
        now,
        out,
        () -> {
          for (int keys = 0; keys < KEYS_PER_WRITE && nextDueMicros <= until; keys++) {
            Timers.Timer timer = timers().takeNext();
            nextDueMicros = timers().nextDueMicros();
            transaction.begin();
            try {
              keys += fire(timer);
            } catch (RuntimeException failure) {
              rollBack();
              addTimer(timer.dueMicros(), timer.key());
              Key key =
                  timer.dueMicros() == SWEEP ? Exchange.EVERY_SHARD : Key.ofBytes(timer.key());
              stage.fault().set(key, Origin.NONE, failure);
              return;
            }
            if (commit(unfinished) || !slice.countResult()) {
              return;
            }
          }
        });
  }

  /** Returns how many further entries it read. */
  private int fire(Timers.Timer timer) {
    if (timer.dueMicros() == SWEEP) {
      return sweepAfter(timer.key());
    }
    Key key = Key.ofBytes(timer.key());
    keyWatchers.touch(key);
    operator.onTimer(key, timer.dueMicros(), this);
    return 0;
  }

  /** Shows the operator the next keys, and returns how many entries that read. */
  private int sweepAfter(byte[] last) {
    List<Shard.Entry> entries = shard.scan(last.length == 0 ? null : last, KEYS_PER_WRITE);
    int shown = 0;
    while (shown < entries.size() && (shown == 0 || slice.countResult())) {
      byte[] key = entries.get(shown++).key();
      if (EntryKind.isRow(key)) {
        keyWatchers.touch(Key.ofBytes(key));
        operator.onSweep(Key.ofBytes(key), this);
      }
    }
    if (shown > 0) {
      addTimer(SWEEP, entries.get(shown - 1).key());
    }
    return shown;
  }

  void write(long now, Dispatch out, Runnable work) {
    nowMicros = now;
    dispatch = out;
    shard.write(
        () -> {
          work.run();
          if (timers != null && timers.changes() > MOST_UNSAVED_TIMERS) {
            saveTimers();
          }
        });
    dispatch = null;
    slice.bill();
  }

  @Override
  public Slice slice() {
    return slice;
  }

  private void saveTimers() {
    requireNonNull(timers).save(shard);
    timers = null;
  }

  private void addTimer(long dueMicros, byte[] key) {
    timers().add(new Timers.Timer(dueMicros, key));
    nextDueMicros = Math.min(nextDueMicros, dueMicros);
  }

  private Timers timers() {
    if (timers == null) {
      timers = new Timers(shard);
    }
    return timers;
  }

  long nextDueMicros() {
    return nextDueMicros;
  }

  /** Stores the counters and the timers, as a commit needs. */
  void saveCounters() {
    if (timers != null) {
      shard.write(this::saveTimers);
    }
    if (counters.isUnsaved()) {
      shard.write(() -> counters.save(shard));
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] entry = transaction.get(key);
    int bytes = entry == null ? 0 : entry.length;
    slice.countBytes(bytes);
    keyBytes += bytes;
    return entry;
  }

  @Override
  public void put(byte[] key, ByteWriter value, int spareBytes) {
    transaction.put(key, value, spareBytes);
    keyBytes += value.size();
  }

  @Override
  public void delete(byte[] key) {
    transaction.delete(key);
  }

  @Override
  public FieldNames fieldNames() {
    return shard.fieldNames();
  }

  /** Never undone, since a name that no row uses does no harm. */
  @Override
  public void noteFieldNames(Document document, byte[] rowKey) {
    candidateNames.note(document, rowKey, shard);
  }

  @Override
  public long nowMicros() {
    return nowMicros;
  }

  @Override
  public long streamTimeMicros(int side) {
    return requireNonNull(streamTime).micros(side);
  }

  @Override
  public boolean isFollowed(Key key) {
    for (int i = 0; i < listeners.size(); i++) {
      if (listeners.get(i).needs(index, key)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void emit(@Nullable Row before, @Nullable Row after) {
    slice.countBytes((Slice.heapBytes(before) + Slice.heapBytes(after)) * listeners.size());
    if (!listeners.isEmpty()) {
      transaction.afterCommit(() -> passOn(before, after));
    }
  }

  private void passOn(@Nullable Row before, @Nullable Row after) {
    for (int i = 0; i < listeners.size(); i++) {
      listeners.get(i).changed(index, before, after, requireNonNull(dispatch));
    }
  }

  @Override
  public boolean announce(Key key, @Nullable DocumentRow before, long bytes) {
    for (int i = 0; i < listeners.size(); i++) {
      if (!listeners.get(i).takesNotices()) {
        return false;
      }
    }
    transaction.afterCommit(() -> listeners.forEach(it -> it.touched(index, key, before, bytes)));
    return true;
  }

  @Override
  public void send(Key key, Row row) {
    transaction.afterCommit(
        () -> stage.take(key, new Change(0, null, row), requireNonNull(dispatch)));
  }

  @Override
  public void sendBack(Key key, Row row) {
    transaction.afterCommit(
        () -> stage.sendBack(key, new Change(0, null, row), requireNonNull(dispatch)));
  }

  @Override
  public List<DocumentRow> sampleRows() {
    return stage.sampleRows();
  }

  @Override
  public void reject(Row row, String reason) {
    Rejection rejection = Rejection.of(row, reason);
    transaction.afterCommit(() -> requireNonNull(dispatch).reject(deadLetters, rejection));
  }

  @Override
  public void schedule(Key key, long dueMicros) {
    transaction.afterCommit(() -> addTimer(Math.max(dueMicros, Timers.AFTER_BATCH), key.bytes()));
  }

  @Override
  public void sweep() {
    transaction.afterCommit(() -> addTimer(SWEEP, new byte[0]));
  }

  @Override
  public ShardCounters counters() {
    return counters;
  }

  @Override
  public boolean mayReorder() {
    return mayReorder;
  }
}
