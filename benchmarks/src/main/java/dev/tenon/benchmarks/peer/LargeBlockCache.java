package dev.tenon.benchmarks.peer;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;

/** One block cache of 512 MB for all of a peer's RocksDB stores. */
public final class LargeBlockCache implements RocksDBConfigSetter {
  private static final Cache CACHE = new LRUCache(512L << 20);

  @Override
  public void setConfig(String store, Options options, Map<String, Object> settings) {
    var table = (BlockBasedTableConfig) options.tableFormatConfig();
    options.setTableFormatConfig(table.setBlockCache(CACHE));
  }

  @Override
  public void close(String store, Options options) {}
}
