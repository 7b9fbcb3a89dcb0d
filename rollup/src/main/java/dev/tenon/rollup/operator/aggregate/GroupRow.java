package dev.tenon.rollup.operator.aggregate;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.api.Explanation;
import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.EncodedRow;
import dev.tenon.rollup.data.row.Label;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.expression.Expression;
import dev.tenon.rollup.expression.MakeObject;
import dev.tenon.rollup.merge.Group;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.plan.Emit;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.Provenance;
import dev.tenon.rollup.plan.RowView;
import dev.tenon.rollup.state.Codec;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.Pages;
import dev.tenon.rollup.state.SortedBag;
import dev.tenon.rollup.state.State;
import dev.tenon.rollup.state.StateReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The entry of one group, or of one window of it. An instance moves from entry to entry.
 *
 * <pre>
 * byte   1 if visible
 * i64    newest event time, µs
 * contributors
 * without a view: the key's parts as they were typed
 * group
 * if any input retracts: bag of the fingerprints of records
 * pages
 * </pre>
 *
 * <p>The bag tells which retracted records were never added. Mostly it lists those, which were
 * refused for the row's size. Under the null key it lists the added ones instead, since a data
 * folder may date from when all records with that key were dead letters.
 */
final class GroupRow {
  private static final Codec<Long> FINGERPRINTS =
      new Codec<>() {
        @Override
        public void write(Long fingerprint, ByteWriter out) {
          out.writeLong(fingerprint);
        }

        @Override
        public Long read(ByteReader in) {
          return in.readLong();
        }
      };

  private final Plan.Aggregation plan;
  private final Pages pages = new Pages();
  private final Contributors contributors;
  private final SortedBag<Long> listed = new SortedBag<>(FINGERPRINTS, Long::compare, pages);
  final Group group;
  private final Set<Integer> requiredInputs;
  private final boolean goesByArrival;

  /** A key is canonical, so 1.50 would otherwise come out as 1.5. */
  private final Value[] typedKey;

  private final ByteWriter out = new ByteWriter();
  private Key key = Exchange.ONLY_ROW;
  private byte[] entryKey = key.bytes();

  private @Nullable DocumentRow cause;
  private boolean listsMembers;
  private boolean visible;
  private long eventTimeMicros;

  GroupRow(Plan.Aggregation plan, int inputs) {
    this.plan = plan;
    requiredInputs = plan.requiredInputs();
    goesByArrival = plan.emit() != Emit.NET_CHANGES;
    typedKey = new Value[plan.view() == null ? plan.grouping().keys().size() : 0];
    contributors = new Contributors(goesByArrival ? 1 : inputs);
    group = new Group(plan.grouping(), plan.retractingInputs(), pages);
  }

  static boolean isVisible(byte[] entry) {
    return entry[0] == 1;
  }

  void load(Key newKey, byte @Nullable [] entry, StateReader state) {
    load(newKey, newKey.bytes(), entry, state);
  }

  /** Returns whether the key has a window with that number. If not, the group is empty. */
  boolean loadWindow(Key newKey, long number, StateReader state) {
    byte[] windowKey = EntryKind.WINDOW.key(number, newKey.bytes());
    byte[] entry = state.get(windowKey);
    load(newKey, windowKey, entry, state);
    return entry != null;
  }

  private void load(Key newKey, byte[] newEntryKey, byte @Nullable [] entry, StateReader state) {
    key = newKey;
    entryKey = newEntryKey;
    cause = null;
    listsMembers = !plan.retractingInputs().isEmpty() && key.isNull();
    pages.moveTo(state, entryKey);
    if (entry == null) {
      visible = false;
      eventTimeMicros = Long.MIN_VALUE;
      contributors.reset();
      Arrays.fill(typedKey, Missing.NULL);
      group.reset();
      listed.reset();
      return;
    }

    ByteReader in = new ByteReader(entry);
    visible = in.readByte() == 1;
    eventTimeMicros = in.readLong();
    contributors.load(in);
    for (int part = 0; part < typedKey.length; part++) {
      typedKey[part] = Encoding.read(in);
    }
    group.load(in);
    if (!plan.retractingInputs().isEmpty()) {
      listed.load(in);
    }
    pages.load(in);
  }

  /** Decides whether the row is visible, and describes each expression that fails for it. */
  List<String> settle(GroupChecks checks) {
    GroupChecks.Verdict verdict =
        missingInputs().isEmpty() && hasMembers()
            ? checks.judge(group, key)
            : GroupChecks.Verdict.HIDDEN;
    visible = verdict.visible();
    return verdict.failures();
  }

  /** Saves a window, unless {@code record} has made it too large and so is a dead letter. */
  boolean saveWindow(Row record, Operator.Context context) {
    String passedLimit = group.passedLimit();
    if (passedLimit != null) {
      context.reject(record, passedLimit);
      return false;
    }
    visible = true;
    save(context);
    return true;
  }

  /** Writes a row that is settled, and its pages. */
  void save(State state) {
    out.clear();
    out.writeByte(visible ? 1 : 0);
    out.writeLong(eventTimeMicros);
    contributors.store(out);
    for (Value part : typedKey) {
      part.writeTo(out);
    }
    group.store(out);
    if (!plan.retractingInputs().isEmpty()) {
      listed.store(out);
    }
    pages.store(out);
    state.put(entryKey, out, likelyGrowthBytes(out.size()));
  }

  void erase(State state) {
    state.delete(entryKey);
    group.erase();
    listed.erase();
    visible = false;
  }

  void add(Row arrived) {
    add(arrived, contributors.records(0));
  }

  /**
   * Adds a record's contributions.
   *
   * @param arrival its place among its key's records, where ties go by that
   */
  void add(Row arrived, long arrival) {
    EncodedRow contributions = numbered(arrived, arrival);
    for (int part = 0; part < typedKey.length; part++) {
      typedKey[part] = contributions.get(part);
    }
    cause = arrived.cause();
    countRecords(contributions, 1);
    eventTimeMicros = Math.max(eventTimeMicros, contributions.eventTimeMicros());
    group.add(contributions);
    if (listsMembers && mayBeRetracted(contributions)) {
      listed.add(fingerprint(contributions));
    }
  }

  /** A table's rows all get one origin, since a retraction must bring the one that was added. */
  private EncodedRow numbered(Row arrived, long arrival) {
    EncodedRow row = EncodedRow.of(arrived);
    if (!goesByArrival) {
      return row;
    }
    Origin origin =
        plan.retractingInputs().isEmpty() ? new Origin(0, 0, 0, arrival, 0) : Origin.NONE;
    return new EncodedRow(
        row.array(), row.end(), row.width(), origin, Math.max(0, row.eventTimeMicros()), null);
  }

  /** Takes in a later session of the same key. */
  void absorb(GroupRow later) {
    eventTimeMicros = Math.max(eventTimeMicros, later.eventTimeMicros);
    contributors.absorb(later.contributors);
    group.absorb(later.group);
  }

  void retract(Row arrived) {
    EncodedRow contributions = numbered(arrived, 0);
    boolean wasListed = !listed.isEmpty() && listed.remove(fingerprint(contributions));
    if (wasListed == listsMembers && mayHold(contributions)) {
      countRecords(contributions, -1);
      group.retract(contributions);
      if (goesByArrival) {
        // The old row has the time and the cause of the record that replaced it.
        eventTimeMicros = Math.max(eventTimeMicros, contributions.eventTimeMicros());
        cause = arrived.cause();
      } else if (contributors.records(0) == 0
          && plan.provenance() != null
          && requiredInputs.contains(0)) {
        // A joined group has its first relation's time, and no joined row is left that had it.
        eventTimeMicros = Long.MIN_VALUE;
      }
    }
  }

  /**
   * False for a record that cannot have been added, since the row has none of its input. A filter
   * may pass a stored row that it did not pass in an earlier release.
   */
  private boolean mayHold(Row contributions) {
    if (plan.provenance() == null) {
      return contributors.records(contributions.origin().input()) > 0;
    }
    for (Origin origin : Provenance.present(contributions.get(contributions.width() - 1))) {
      if (contributors.records(origin.input()) <= 0) {
        return false;
      }
    }
    return true;
  }

  /** Whether the joined group has no other row of this one's inputs, as with a parent. */
  boolean isAloneOnItsSide(Row added) {
    return plan.provenance() != null
        && Provenance.present(added.get(added.width() - 1)).stream()
            .allMatch(origin -> contributors.records(origin.input()) == 1);
  }

  /** A joined row counts for each input that it has. */
  private void countRecords(Row contributions, int sign) {
    if (plan.provenance() == null) {
      contributors.count(contributions.origin(), sign);
      return;
    }
    for (Origin origin : Provenance.present(contributions.get(contributions.width() - 1))) {
      contributors.count(origin, sign);
    }
  }

  /** Remembers a record that did not fit, so that its retraction does nothing. */
  void refuse(Row arrived) {
    EncodedRow contributions = numbered(arrived, 0);
    if (!listsMembers && mayBeRetracted(contributions)) {
      listed.add(fingerprint(contributions));
    }
  }

  private boolean mayBeRetracted(Row contributions) {
    return plan.retractingInputs().contains(contributions.origin().input());
  }

  private static long fingerprint(EncodedRow contributions) {
    ByteWriter out = new ByteWriter();
    contributions.origin().writeTo(out);
    contributions.writeValues(out);
    return Key.ofBytes(out.toByteArray()).fingerprint();
  }

  /** Room for one more input's columns: once two inputs have a key, the others usually follow. */
  private int likelyGrowthBytes(int entryBytes) {
    int present = contributors.present();
    return present < 2 || present == contributors.inputs() ? 0 : entryBytes / present;
  }

  /** Whether its entry can be deleted. */
  boolean isEmpty() {
    return !hasMembers() && listed.isEmpty();
  }

  private boolean hasMembers() {
    return contributors.present() > 0 || (goesByArrival ? hasEventTime() : plan.hasStandingRow());
  }

  List<Integer> missingInputs() {
    if (requiredInputs.isEmpty()) {
      return List.of();
    }
    List<Integer> missing = new ArrayList<>(0);
    for (int input = 0; input < contributors.inputs(); input++) {
      if (contributors.records(input) == 0 && requiredInputs.contains(input)) {
        missing.add(input);
      }
    }
    return missing;
  }

  /** Adds this row to the counters, or with a sign of -1 takes it out. */
  void count(ShardCounters counters, int sign) {
    counters.add(
        visible ? ShardCounters.Counter.VISIBLE_ROWS : ShardCounters.Counter.HIDDEN_ROWS, sign);
    for (int input = 0; input < contributors.inputs(); input++) {
      counters.addRowsWith(input, contributors.records(input) == 0 ? 0 : sign);
    }
  }

  /** The row of a plan without a view. It has the newest time that the group has seen. */
  Tuple toTuple(long... windowMillis) {
    Value[] results = group.result(key).values();
    Value[] values = new Value[windowMillis.length + results.length];
    System.arraycopy(typedKey, 0, values, 0, typedKey.length);
    int slot = typedKey.length;
    for (long bound : windowMillis) {
      values[slot++] = new IntValue(bound);
    }
    System.arraycopy(results, typedKey.length, values, slot, values.length - slot);
    return new Tuple(values, Origin.NONE, eventTimeMicros, cause);
  }

  /** The row as its view shows it, or null if it is hidden. */
  @Nullable DocumentRow render(Label label) {
    if (!visible) {
      return null;
    }
    Tuple result = group.result(key);
    MakeObject select = requireNonNull(plan.view()).select();
    List<MakeObject.Part> parts = select.parts();
    Value[] columns = new Value[parts.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = RowView.orNull(parts.get(i).value(), result);
    }
    long shownTime = hasEventTime() ? eventTimeMicros : 0;
    return DocumentRow.computed(select.assemble(columns), shownKey(result), shownTime, label, key);
  }

  /** Some of the SELECT's columns, or null if the row is hidden. */
  @Nullable Tuple pick(List<Expression> columns) {
    if (!visible) {
      return null;
    }
    Tuple result = group.result(key);
    Value[] values = new Value[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = Missing.orNull(RowView.orNull(columns.get(i), result));
    }
    return new Tuple(values, Origin.NONE, hasEventTime() ? eventTimeMicros : 0, null);
  }

  Value shownKey() {
    return shownKey(group.result(key, slot -> false));
  }

  private Value shownKey(Tuple result) {
    List<String> names = plan.keyColumns();
    if (names.size() <= 1) {
      return names.isEmpty() ? Missing.NULL : result.get(0);
    }
    Document.Builder parts = Document.builder();
    for (int part = 0; part < names.size(); part++) {
      parts.add(names.get(part), result.get(part));
    }
    return parts.build();
  }

  boolean isVisible() {
    return visible;
  }

  /** False until it has had a record. */
  boolean hasEventTime() {
    return eventTimeMicros != Long.MIN_VALUE;
  }

  long eventTimeMicros() {
    return eventTimeMicros;
  }

  Explanation.@Nullable Contributor contributor(int input) {
    long records = contributors.records(input);
    return records == 0 ? null : new Explanation.Contributor(records, contributors.latest(input));
  }
}
