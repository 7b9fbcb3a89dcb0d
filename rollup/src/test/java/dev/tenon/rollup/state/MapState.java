package dev.tenon.rollup.state;

import dev.tenon.rollup.data.bytes.ByteWriter;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.FieldNames;
import dev.tenon.rollup.data.value.Key;
import java.util.HashMap;
import java.util.Map;

/** Entries in a map, with a count of the bytes written. */
public final class MapState implements State {
  private final Map<Key, byte[]> entries = new HashMap<>();
  private final FieldNameCandidates candidates = new FieldNameCandidates();
  private FieldNames fieldNames = FieldNames.NONE;
  private long bytesWritten;

  @Override
  public byte[] get(byte[] key) {
    return entries.get(Key.ofBytes(key));
  }

  @Override
  public void put(byte[] key, ByteWriter value, int spareBytes) {
    entries.put(Key.ofBytes(key), value.toByteArray());
    bytesWritten += value.size();
    if (EntryKind.FIELD_NAMES.isKindOf(key)) {
      fieldNames = FieldNames.read(get(key));
    }
  }

  @Override
  public FieldNames fieldNames() {
    return fieldNames;
  }

  @Override
  public void noteFieldNames(Document document, byte[] rowKey) {
    candidates.note(document, rowKey, this);
  }

  @Override
  public void delete(byte[] key) {
    entries.remove(Key.ofBytes(key));
  }

  public int size() {
    return entries.size();
  }

  public long bytesWritten() {
    return bytesWritten;
  }
}
