package dev.tenon.benchmarks.flink;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.benchmarks.harness.Job;
import dev.tenon.benchmarks.harness.Wait;
import dev.tenon.benchmarks.peer.PeerProcess;
import dev.tenon.benchmarks.workload.Digest;
import dev.tenon.benchmarks.workload.Feed;
import dev.tenon.benchmarks.workload.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The customers' topics merged by key. The source ends where the topics do, and the job is timed
 * from its first record until it has taken its last checkpoint and ended.
 */
public final class LatestMerge implements Job {
  private static final DataType DOCUMENT = documentType();
  private static final RowType ROW_TYPE = (RowType) DOCUMENT.getLogicalType();
  static final int FIELD_COUNT = ROW_TYPE.getFieldCount();

  private final LocalFlink flink;
  private final String[] topics;

  private LatestMerge(String[] arguments) throws Exception {
    flink = new LocalFlink(arguments[1], arguments[3], Map.of());
    topics = arguments[2].split(",");
  }

  public static void main(String[] arguments) {
    PeerProcess.serveJob(() -> new LatestMerge(arguments));
  }

  @Override
  public Outcome pass(int number) throws Exception {
    String fields = ROW_TYPE.getFieldNames().stream().collect(Collectors.joining("`, `", "`", "`"));
    String insert =
        """
        INSERT INTO customers
        SELECT entity.id, LATEST_FIELDS(ROW(%s), ts) FROM documents GROUP BY entity.id"""
            .formatted(fields);
    LocalFlink.Running job = flink.start(this::define, insert);
    long startNanos = System.nanoTime();
    job.awaitEnd();
    double seconds = Wait.secondsSince(startNanos);
    Digest rows =
        Digest.of(
            HeapSink.ROWS.entrySet().stream()
                .map(row -> json(row.getValue(), ROW_TYPE).put("id", row.getKey().toString())));
    HeapSink.ROWS.clear();
    return new Outcome(seconds, rows);
  }

  private void define(TableEnvironment tables) {
    tables.createTemporarySystemFunction("LATEST_FIELDS", new LatestFields(DOCUMENT));
    String columns =
        ROW_TYPE.getFields().stream()
            .map(RowType.RowField::asSerializableString)
            .collect(Collectors.joining(", "));
    tables.executeSql(
        "CREATE TABLE documents (%s) WITH ('format'='json', 'scan.bounded.mode'='latest-offset', %s)"
            .formatted(columns, flink.sourceOptions(topics)));
    tables.executeSql(
        """
        CREATE TABLE customers (id STRING, latest ROW<%s>, PRIMARY KEY (id) NOT ENFORCED)
        WITH ('connector'='heap')"""
            .formatted(columns));
  }

  private static DataType documentType() {
    Stream<DataTypes.Field> own =
        Stream.of(Feed.values())
            .flatMap(feed -> feed.ownFields().stream())
            .map(name -> DataTypes.FIELD(name, typeOf(name)));
    DataType entity =
        DataTypes.ROW(
            DataTypes.FIELD("id", DataTypes.STRING()), DataTypes.FIELD("kind", DataTypes.STRING()));
    Stream<DataTypes.Field> common =
        Stream.of(DataTypes.FIELD("entity", entity), DataTypes.FIELD("ts", DataTypes.BIGINT()));
    return DataTypes.ROW(Stream.concat(common, own).toList());
  }

  private static DataType typeOf(String field) {
    return switch (field) {
      case "age", "seconds" -> DataTypes.BIGINT();
      case "balance" -> DataTypes.DOUBLE();
      case "active" -> DataTypes.BOOLEAN();
      default -> DataTypes.STRING();
    };
  }

  private static ObjectNode json(RowData row, RowType type) {
    ObjectNode json = Json.object();
    List<String> names = type.getFieldNames();
    for (int i = 0; i < names.size(); i++) {
      if (row.isNullAt(i)) {
        continue;
      }
      String name = names.get(i);
      LogicalType field = type.getTypeAt(i);
      switch (field.getTypeRoot()) {
        case BIGINT -> json.put(name, row.getLong(i));
        case DOUBLE -> json.put(name, row.getDouble(i));
        case BOOLEAN -> json.put(name, row.getBoolean(i));
        case ROW ->
            json.set(name, json(row.getRow(i, field.getChildren().size()), (RowType) field));
        default -> json.put(name, row.getString(i).toString());
      }
    }
    return json;
  }
}
