package dev.tenon.rollup.upgrade;

import dev.tenon.rollup.data.bytes.ByteReader;
import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.row.Origin;
import dev.tenon.rollup.data.row.RowCodec;
import dev.tenon.rollup.data.row.SourcePosition;
import dev.tenon.rollup.data.row.Tuple;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.BytesValue;
import dev.tenon.rollup.data.value.Encoding;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.merge.Group;
import dev.tenon.rollup.operator.join.JoinMember;
import dev.tenon.rollup.operator.latest.LatestRows;
import dev.tenon.rollup.plan.JoinSide;
import dev.tenon.rollup.plan.Plan;
import dev.tenon.rollup.plan.RowView;
import dev.tenon.rollup.plan.TableRules;
import dev.tenon.rollup.state.EntryKind;
import dev.tenon.rollup.state.Pages;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rewrites one entry of a stage. Each method's comment gives the layout that it reads. */
final class Format1Entries {
  private final ByteReader in;
  private final byte[] entry;
  private final ByteWriter out;

  private Format1Entries(byte[] entry) {
    this.entry = entry;
    in = new ByteReader(entry);
    out = new ByteWriter(entry.length + 32);
  }

  static byte[] convert(Plan.Keyed node, byte[] key, byte[] entry) {
    Format1Entries converter = new Format1Entries(entry);
    if (EntryKind.COUNTERS.isKindOf(key)) {
      converter.counters();
    } else if (node instanceof Plan.Joining join) {
      converter.ofJoin(join, key);
    } else if (node instanceof Plan.Latest latest && EntryKind.isRow(key)) {
      converter.latest(latest);
    } else if (node instanceof Plan.Aggregation groups && holdsQueryGroup(groups, key)) {
      converter.queryGroup(groups);
    } else if (node instanceof Plan.Table table) {
      converter.ofTable(table.rules(), key);
    } else if (node instanceof Plan.RecordKeys keys
        && keys.rules().readsChangeEvents()
        && EntryKind.isRow(key)) {
      converter.recordKey(keys.rules());
    }
    converter.copyRest();
    return converter.out.toByteArray();
  }

  /**
   * Only the counts. Nothing tells whether a key has had a part such as "1.50", so one may have.
   */
  private void counters() {
    copyRest();
    out.writeByte(1);
  }

  private static boolean holdsQueryGroup(Plan.Aggregation plan, byte[] key) {
    return plan.view() == null
        && (plan.windows() == null ? EntryKind.isRow(key) : EntryKind.WINDOW.isKindOf(key));
  }

  /** Reads {@code i64 time | varint records so far | key parts | group | pages}. */
  private void queryGroup(Plan.Aggregation plan) {
    out.writeByte(1);
    out.writeLong(in.readLong());
    out.writeVarint(in.readVarint());
    Origin.NONE.writeTo(out);
    int start = in.position();
    plan.grouping().keys().forEach(part -> Encoding.read(in));
    new Group(plan.grouping(), plan.retractingInputs(), new Pages()).load(in);
    out.writeBytes(entry, start, in.position() - start);
    if (!plan.retractingInputs().isEmpty()) {
      out.writeVarint(0); // The bag of refused records is empty.
    }
  }

  /**
   * Reads a query's row, a document row, or of a join {@code byte 0 visible, 1 hidden or 2 too
   * large | origins | if visible: document row}.
   */
  private void latest(Plan.Latest plan) {
    RowView view = plan.view();
    if (view == null) {
      Tuple row = RowCodec.readTuple(in);
      Value[] values =
          Format1Rows.isLive(row) ? Format1Rows.withoutPresence(row).values() : new Value[0];
      RowCodec.writeTuple(Tuple.from(row, values), out);
      return;
    }
    int visibility = view.provenance() == null ? 0 : in.readByte();
    Value origins =
        view.provenance() == null ? Missing.NULL : LatestRows.packOrigins(Encoding.read(in));
    if (visibility == 0) {
      DocumentRow row = readDocument();
      ByteWriter fields = new ByteWriter();
      var unused = FieldNames.NONE.pack(row.document(), fields);
      Value headers = row.headers().isEmpty() ? Missing.NULL : row.headers();
      RowCodec.writeTuple(
          Tuple.from(
              row, new Value[] {BytesValue.of(fields.toByteArray()), row.key(), origins, headers}),
          out);
    } else {
      Value content = visibility == 1 ? Missing.NULL : BooleanValue.FALSE;
      RowCodec.writeTuple(Tuple.of(content, Missing.NULL, origins, Missing.NULL), out);
    }
  }

  private void ofJoin(Plan.Joining plan, byte[] key) {
    int keyWidth = plan.left().key().size();
    Format1Bags bags = new Format1Bags(elementsOf(plan, keyWidth));
    if (EntryKind.PAGE.isKindOf(key)) {
      bags.convertPage(in, out);
    } else if (!EntryKind.isRow(key)) {
      return;
    } else if (plan instanceof Plan.WindowJoin) {
      // i64 next timer | varint records so far | four bags | pages
      out.writeLong(in.readLong());
      out.writeVarint(in.readVarint());
      IntStream.range(0, 4).forEach(bag -> bags.convertBag(in, out));
    } else if (plan.left().kept() instanceof JoinSide.Kept.AllRows) {
      // left bag | right bag | pages
      IntStream.range(0, 2).forEach(bag -> bags.convertBag(in, out));
    } else if (plan.left().kept() instanceof JoinSide.Kept.ByPrimaryKey) {
      // right row | left bag | pages
      Tuple right = readOptionalRow(keyWidth);
      bags.convertBag(in, out);
      writeOptionalMember(right);
    } else {
      // left row, unless that side is a stream | right row
      boolean isStream = plan.left().kept() instanceof JoinSide.Kept.Nothing;
      writeOptionalMember(isStream ? null : readOptionalRow(keyWidth));
      writeOptionalMember(readOptionalRow(keyWidth));
      out.writeVarint(0); // It has no pages.
    }
  }

  private static BiConsumer<ByteReader, ByteWriter> elementsOf(Plan.Joining plan, int keyWidth) {
    if (plan instanceof Plan.WindowJoin) {
      // varint number | row
      return (element, to) -> {
        to.writeVarint(element.readVarint());
        RowCodec.writeTuple(Format1Rows.withKeyFirst(RowCodec.readTuple(element), keyWidth), to);
      };
    }
    return plan.left().kept() instanceof JoinSide.Kept.AllRows
        ? Format1Entries::collectionMember
        : (element, to) ->
            writeMember(Format1Rows.withKeyFirst(RowCodec.readTuple(element), keyWidth), 1, 0, to);
  }

  /** Reads {@code origin | i64 time | varint copies | varint partners | to the end: values}. */
  private static void collectionMember(ByteReader element, ByteWriter to) {
    Origin origin = Origin.read(element);
    long timeMicros = element.readLong();
    long copies = element.readVarint();
    long partners = element.readVarint();
    List<Value> values = new ArrayList<>();
    while (element.hasMore()) {
      values.add(Encoding.read(element));
    }
    writeMember(
        new Tuple(values.toArray(Value[]::new), origin, timeMicros, null), copies, partners, to);
  }

  /** Reads a query's row, or a 0 for none. */
  private @Nullable Tuple readOptionalRow(int keyWidth) {
    if (entry[in.position()] == 0) {
      in.skip(1);
      return null;
    }
    return Format1Rows.withKeyFirst(RowCodec.readTuple(in), keyWidth);
  }

  private void writeOptionalMember(@Nullable Tuple row) {
    out.writeByte(row == null ? 0 : 1);
    if (row != null) {
      writeMember(row, 1, 0, out);
    }
  }

  private static void writeMember(Tuple row, long copies, long partners, ByteWriter to) {
    new JoinMember(row, copies, partners).writeTo(to);
  }

  private void ofTable(TableRules rules, byte[] key) {
    if (EntryKind.isRow(key)) {
      tableRow(rules);
    } else if (EntryKind.NOTE.isKindOf(key) && rules.readsChangeEvents()) {
      // The last truncation: version | origin | i64 time
      Format1Version version = Format1Version.of(Encoding.read(in), rules);
      version.version().writeTo(out);
      copyRest();
      version.position().writeTo(out);
    }
  }

  /**
   * Reads {@code byte flags | two signed varints | if flag 2: a delete's version and origin | to
   * the end: a version and a document row for each write}.
   */
  private void tableRow(TableRules rules) {
    int flags = in.readByte();
    out.writeByte(flags | 4); // It has times.
    out.writeSignedVarint(in.readSignedVarint());
    out.writeSignedVarint(in.readSignedVarint());
    if ((flags & 2) != 0 && rules.readsChangeEvents()) {
      Format1Version.of(Encoding.read(in), rules).writeTo(out);
      Origin.read(in).writeTo(out);
      Missing.NULL.writeTo(out); // The delete's record key is unknown.
    } else if ((flags & 2) != 0) {
      Encoding.read(in).writeTo(out);
      Origin.read(in).writeTo(out);
    }
    while (in.hasMore()) {
      layer(Format1Version.of(Encoding.read(in), rules), readDocument(), rules);
    }
  }

  private void layer(Format1Version version, DocumentRow row, TableRules rules) {
    out.writeVarint(
        8
            | 16
            | (row.headers().isEmpty()
                ? 0
                : 32)); // It has microseconds, a version, and maybe headers.
    out.writeSignedVarint(row.eventTimeMicros());
    row.origin().writeTo(out);
    if (rules.readsChangeEvents()) {
      version.position().writeTo(out);
    }
    version.version().writeTo(out);
    if (!row.headers().isEmpty()) {
      row.headers().writeTo(out);
    }
    row.key().writeTo(out);
    ByteWriter packed = new ByteWriter();
    FieldNames.NONE.pack(row.document(), packed);
    out.writeSized(packed.toByteArray());
  }

  /** Reads {@code sized row key | version | i64 time at which to forget}. */
  private void recordKey(TableRules rules) {
    out.writeSized(in.readSized());
    Format1Version version = Format1Version.of(Encoding.read(in), rules);
    version.version().writeTo(out);
    out.writeLong(in.readLong());
    version.position().writeTo(out);
    Origin.NONE.writeTo(out);
    out.writeByte(0);
    // Nothing tells whether other rows share the record key, so it gets a sibling of unknown age.
    new Format1Version(Missing.NULL, SourcePosition.UNKNOWN).writeTo(out);
    Origin.NONE.writeTo(out);
  }

  private DocumentRow readDocument() {
    return RowCodec.readDocument(in, Format1Rows.NO_LABEL, null);
  }

  private void copyRest() {
    out.writeBytes(in.readBytes(entry.length - in.position()));
  }
}
