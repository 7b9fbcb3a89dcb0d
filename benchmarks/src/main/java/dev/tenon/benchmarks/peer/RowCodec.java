package dev.tenon.benchmarks.peer;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A stored row that holds, for each top-level field, the value with the greatest ts. */
interface RowCodec {
  byte[] empty();

  byte[] merge(byte[] row, byte[] document);

  ObjectNode fields(byte[] row);
}
