package dev.tenon.rollup.operator.table;

import dev.tenon.rollup.data.row.DocumentRow;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Fields;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import java.util.List;
import java.util.function.Predicate;

/**
 * One write to a table's row, less the fields that later writes have replaced.
 *
 * @param unchanged the columns that it leaves to older writes
 * @param awaited the {@link Handovers handover} that will bring those columns, or 0
 */
record Layer(
    SequenceKey sequence,
    DocumentRow row,
    List<TextValue> unchanged,
    long awaited,
    Visibility visibility) {

  /** What becomes of the row while this is its newest write. Stored by number. */
  enum Visibility {
    SHOWN,

    /** It met DELETE_WHEN, and is kept because a later update may need its columns. */
    SOFT_DELETED,

    /** One of the {@link EarlyDeletes} has ended it, and has yet to be met in its turn. */
    EVICTED
  }

  boolean hidesRow() {
    return visibility != Visibility.SHOWN;
  }

  Layer evicted(boolean keepsColumns) {
    DocumentRow rest =
        keepsColumns
            ? row
            : new DocumentRow(
                Document.EMPTY,
                row.key(),
                row.eventTimeMicros(),
                row.origin(),
                Document.EMPTY,
                row.label(),
                row.storedUnder(),
                null);
    return new Layer(sequence, rest, unchanged, awaited, Visibility.EVICTED);
  }

  static List<TextValue> names(Value stored) {
    return ((ArrayValue) stored).toList().stream().map(TextValue.class::cast).toList();
  }

  Layer with(SequenceKey newSequence, long newAwaited) {
    return new Layer(newSequence, row, unchanged, newAwaited, visibility);
  }

  Layer with(Document document, List<TextValue> newUnchanged) {
    return new Layer(sequence, row.withDocument(document), newUnchanged, awaited, visibility);
  }

  Document document() {
    return row.document();
  }

  Value recordKey() {
    return row.key();
  }

  /** The fields of this write that a later whole row leaves unchanged. */
  Layer underRow(Layer later) {
    return keeping(later.unchanged::contains);
  }

  /**
   * The fields of this write that a later patch does not replace. A change event replaces a column
   * whole, even an object.
   */
  Layer underPatch(Layer later, boolean isEvent) {
    Document patch = later.document();
    return isEvent
        ? keeping(name -> patch.getExactly(name) == Missing.ABSENT)
        : with(Patches.surviving(document(), patch), unchanged);
  }

  /** Only these of its columns, be they written or left unchanged. */
  Layer keeping(Predicate<TextValue> isKept) {
    return with(only(document(), isKept), unchanged.stream().filter(isKept).toList());
  }

  /** Whether a handover has yet to bring it columns that still count. */
  boolean awaitsColumns() {
    return awaited != 0 && !unchanged.isEmpty();
  }

  /** This patch as if it had come with the columns that it awaits. */
  Layer inheriting(Document former) {
    Document whole =
        Document.builder().addAll(only(former, unchanged::contains)).addAll(document()).build();
    return with(sequence, 0).with(whole, lackedBy(whole));
  }

  static Document only(Document document, Predicate<TextValue> isWanted) {
    Document.Builder kept = Document.builder();
    for (Fields field = document.fields(); field.next(); ) {
      if (isWanted.test(field.name())) {
        kept.add(field);
      }
    }
    return kept.build();
  }

  /** Those of its unchanged columns that the document does not have. */
  List<TextValue> lackedBy(Document document) {
    return unchanged.stream().filter(name -> document.getExactly(name) == Missing.ABSENT).toList();
  }
}
