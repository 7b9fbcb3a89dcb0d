package dev.tenon.rollup.operator.table;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Row;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.operator.Operator;
import dev.tenon.rollup.operator.RowReader;
import dev.tenon.rollup.operator.ShardCounters;
import dev.tenon.rollup.operator.Slice;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.state.EntryKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A table over files, which can take back a last line that turns out to have been half written.
 * Beside the row that such a line wrote, it keeps the entry as it would be without the line.
 *
 * <pre>
 * for each line, oldest first: varint partition | the entry without it, sized; empty if none
 * </pre>
 */
public final class ProvisionalRows implements Operator {
  /**
   * The header of a record that is {@link #TAKEN} for now, or is sent again as {@link #WITHDRAWN}.
   */
  public static final String HEADER = "provisional";

  public static final String TAKEN = "taken";
  public static final String WITHDRAWN = "withdrawn";

  /** A row can take back the last lines of this many files. Older ones become final. */
  private static final int MOST_LINES = 16;

  private static final int NOTE_NUMBER = 0;
  private static final byte[] NO_ENTRY = {};

  private final Operator table;
  private final RowReader reader;
  private final boolean lastWriteDecides;

  public ProvisionalRows(Operator table, Plan.Table plan, Job job) {
    this.table = table;
    reader = new TableRowReader(plan, job);
    lastWriteDecides = plan.rules().version() == null && !plan.rules().patches();
  }

  @Override
  public void apply(Key key, List<Change> changes, Context context) {
    List<Without> lines = load(key, context);
    if (lines.isEmpty() && changes.stream().allMatch(change -> markOf(change).isMissing())) {
      table.apply(key, changes, context);
      return;
    }
    for (Change change :
        changes.stream().sorted(Comparator.comparing(it -> it.write().origin())).toList()) {
      int partition = change.write().origin().partition();
      if (markOf(change).isMissing()) {
        everywhere(lines, context, place -> table.apply(key, List.of(change), place));
      } else if (markOf(change).equals(TextValue.of(WITHDRAWN))) {
        withdraw(key, partition, lines, context);
      } else if (lines.isEmpty() || lastWriteDecides) {
        lines.add(new Without(partition, key, entryOf(key, context), context));
        table.apply(key, List.of(change), context);
      } else {
        context.reject(
            change.write(),
            change.write().record().key()
                + ": The last line has no line end, and neither has another file's line for the same row. It is read once it has one: if the file is finished, add a line end.");
      }
    }
    save(key, lines, context);
  }

  @Override
  public void onTimer(Key key, long dueMicros, Context context) {
    List<Without> lines = load(key, context);
    everywhere(lines, context, place -> table.onTimer(key, dueMicros, place));
    if (!lines.isEmpty()) {
      save(key, lines, context);
    }
  }

  private static void everywhere(List<Without> lines, Context context, Consumer<Context> step) {
    step.accept(context);
    lines.forEach(step);
  }

  private void withdraw(Key key, int partition, List<Without> lines, Context context) {
    int index = lines.stream().map(line -> line.partition).toList().indexOf(partition);
    if (index < 0) {
      return;
    }
    byte[] restored = lines.remove(index).entry;
    if (index < lines.size()) {
      lines.get(index).entry = restored;
      return;
    }
    DocumentRow before = rowOf(key, entryOf(key, context), context);
    DocumentRow after = rowOf(key, restored, context);
    if (restored.length == 0) {
      context.delete(key.bytes());
    } else {
      ByteWriter out = new ByteWriter();
      out.writeBytes(restored);
      context.put(key.bytes(), out);
    }
    TableOperator.announce(before, after, context);
  }

  private @Nullable DocumentRow rowOf(Key key, byte[] entry, Context context) {
    return entry.length == 0 ? null : reader.read(key, entry, context);
  }

  private static byte[] entryOf(Key key, Context context) {
    return requireNonNullElse(context.get(key.bytes()), NO_ENTRY);
  }

  private static Value markOf(Change change) {
    return change.write().record().headers().get(HEADER);
  }

  private static byte[] noteOf(Key key) {
    return EntryKind.NOTE.key(NOTE_NUMBER, key.bytes());
  }

  private static List<Without> load(Key key, Context context) {
    List<Without> lines = new ArrayList<>();
    ByteReader in = new ByteReader(requireNonNullElse(context.get(noteOf(key)), NO_ENTRY));
    while (in.hasMore()) {
      lines.add(new Without(in.readCount(), key, in.readSized(), context));
    }
    return lines;
  }

  private static void save(Key key, List<Without> lines, Context context) {
    byte[] entry = entryOf(key, context);
    if (lines.stream().allMatch(line -> Arrays.equals(line.entry, entry))) {
      context.delete(noteOf(key));
      return;
    }
    ByteWriter out = new ByteWriter();
    for (Without line : lines.subList(Math.max(0, lines.size() - MOST_LINES), lines.size())) {
      out.writeVarint(line.partition);
      out.writeSized(line.entry);
    }
    context.put(noteOf(key), out);
  }

  /**
   * The row as it would be without one line. Later writes and timers change it too, but it emits
   * nothing.
   */
  private static final class Without implements Context {
    private final int partition;
    private final Key rowKey;
    private final Context real;
    private byte[] entry;

    Without(int partition, Key rowKey, byte[] entry, Context real) {
      this.partition = partition;
      this.rowKey = rowKey;
      this.entry = entry;
      this.real = real;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
      if (!Arrays.equals(key, rowKey.bytes())) {
        return real.get(key);
      }
      return entry.length == 0 ? null : entry;
    }

    @Override
    public void put(byte[] key, ByteWriter value, int spareBytes) {
      entry = Arrays.equals(key, rowKey.bytes()) ? value.toByteArray() : entry;
    }

    @Override
    public void delete(byte[] key) {
      entry = Arrays.equals(key, rowKey.bytes()) ? NO_ENTRY : entry;
    }

    @Override
    public FieldNames fieldNames() {
      return real.fieldNames();
    }

    @Override
    public long nowMicros() {
      return real.nowMicros();
    }

    @Override
    public long streamTimeMicros(int side) {
      return real.streamTimeMicros(side);
    }

    @Override
    public Slice slice() {
      return real.slice();
    }

    @Override
    public boolean mayReorder() {
      return real.mayReorder();
    }

    @Override
    public void schedule(Key key, long dueMicros) {
      real.schedule(key, dueMicros);
    }

    @Override
    public List<DocumentRow> sampleRows() {
      return real.sampleRows();
    }

    @Override
    public ShardCounters counters() {
      return new ShardCounters(1, key -> null);
    }

    @Override
    public boolean isFollowed(Key key) {
      return false;
    }

    @Override
    public boolean announce(Key key, @Nullable DocumentRow before, long bytes) {
      return true;
    }

    @Override
    public void emit(@Nullable Row before, @Nullable Row after) {}

    @Override
    public void sendBack(Key key, Row row) {}

    @Override
    public void send(Key key, Row row) {}

    @Override
    public void reject(Row row, String reason) {}

    @Override
    public void sweep() {}
  }
}
