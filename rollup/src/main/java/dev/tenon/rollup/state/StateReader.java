package dev.tenon.rollup.state;

import dev.tenon.rollup.data.value.FieldNames;
import org.jspecify.annotations.Nullable;

/** Read access to one shard of one operator's entries. */
public interface StateReader {
  /** The entry's value, in an array that the caller may keep but not change. */
  byte @Nullable [] get(byte[] key);

  /** They unpack the fields of any entry that has been read before this call. */
  default FieldNames fieldNames() {
    return FieldNames.NONE;
  }
}
