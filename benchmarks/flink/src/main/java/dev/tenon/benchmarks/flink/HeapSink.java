package dev.tenon.benchmarks.flink;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;

/**
 * The connector {@code heap}, for a table of an id and a row that is never changed in place. It
 * keeps a reference to each id's last row, which is the least that makes Flink's state readable.
 */
public final class HeapSink implements DynamicTableSinkFactory, DynamicTableSink {
  static final Map<StringData, RowData> ROWS = new ConcurrentHashMap<>();

  private static final class Writer implements SinkWriter<RowData> {
    @Override
    public void write(RowData change, SinkWriter.Context context) {
      ROWS.put(change.getString(0), change.getRow(1, LatestMerge.FIELD_COUNT));
    }

    @Override
    public void flush(boolean endOfInput) {}

    @Override
    public void close() {}
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
    Sink<RowData> sink = writerContext -> new Writer();
    return SinkV2Provider.of(sink);
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return ChangelogMode.upsert();
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    return this;
  }

  @Override
  public DynamicTableSink copy() {
    return this;
  }

  @Override
  public String factoryIdentifier() {
    return "heap";
  }

  @Override
  public String asSummaryString() {
    return factoryIdentifier();
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }
}
