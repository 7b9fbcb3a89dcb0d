package dev.tenon.query.catalog;

import dev.tenon.query.sql.tree.Statement;
import dev.tenon.rollup.data.error.ErrorCode;
import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.value.ArrayValue;
import dev.tenon.rollup.data.value.BooleanValue;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.IntValue;
import dev.tenon.rollup.data.value.Missing;
import dev.tenon.rollup.data.value.TextValue;
import dev.tenon.rollup.data.value.Value;
import dev.tenon.rollup.plan.Start;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A catalog without its plans, which are recreated at each start.
 *
 * <pre>
 * {"format": 2, "last_job_id": n, "workspaces": [name], "receipts": [text], "types": {name: sql},
 *  "scripted": {name: receipt}, "holds": {job id: reason}, "definitions": [entry], "replacements": [entry]}
 *
 * entry: {"workspace", "name", "kind", "sql", "job_id", "publisher_id", "edition": 3, "outdated_state",
 *         "latest": {topic: {"topic_id", "offsets": {partition: offset}}}, "types": {name: sql}, "paused",
 *         "refiltered", "rolled_back", "needs": [name], "owner", "state": [line], "stop_number"}
 * </pre>
 *
 * @param definitions each after those that it reads
 */
public record StoredCatalog(
    List<CatalogEntry> definitions, List<CatalogEntry> replacements, CatalogMetadata metadata) {
  private static final int FORMAT = 2;

  public static StoredCatalog of(Catalog catalog) {
    return new StoredCatalog(
        Stream.concat(
                catalog.definitions().stream().map(CatalogEntry::of),
                catalog.stopped().stream().map(StoppedDefinition::entry))
            .toList(),
        catalog.replacements().stream().map(CatalogEntry::of).toList(),
        catalog.metadata());
  }

  public Document toDocument() {
    return Document.builder()
        .add("format", FORMAT)
        .add("last_job_id", metadata.lastJobId())
        .add("workspaces", array(metadata.workspaces(), TextValue::of))
        .add("receipts", array(metadata.receipts(), TextValue::of))
        .add("types", object(metadata.types(), TextValue::of))
        .add("scripted", object(metadata.scripted(), TextValue::of))
        .add("holds", object(holdsOfReplacements(), TextValue::of))
        .add("definitions", array(definitions, StoredCatalog::write))
        .add("replacements", array(replacements, StoredCatalog::write))
        .build();
  }

  private Map<String, String> holdsOfReplacements() {
    Map<String, String> holds = new TreeMap<>();
    for (CatalogEntry standby : replacements) {
      long jobId = standby.spec().jobId();
      holds.compute(Long.toString(jobId), (id, none) -> metadata.holds().get(jobId));
    }
    return holds;
  }

  private static Document write(CatalogEntry entry) {
    DefinitionSpec spec = entry.spec();
    RelationName owner = entry.owner();
    return Document.builder()
        .add("workspace", spec.name().workspace())
        .add("name", spec.name().simpleName())
        .add("kind", entry.kind().name())
        .add("sql", spec.sql())
        .add("job_id", spec.jobId())
        .add("publisher_id", spec.publisherId())
        .add("edition", spec.edition())
        .add("outdated_state", BooleanValue.of(spec.hasOutdatedState()))
        .add("latest", object(spec.settled().latest(), StoredCatalog::write))
        .add("types", object(spec.settled().types(), TextValue::of))
        .add("paused", BooleanValue.of(spec.settled().paused()))
        .add("refiltered", BooleanValue.of(spec.settled().refiltered()))
        .add("rolled_back", BooleanValue.of(spec.settled().rolledBack()))
        .add("needs", array(entry.needs(), name -> TextValue.of(name.toString())))
        .add("owner", owner == null ? Missing.NULL : TextValue.of(owner.toString()))
        .add("state", array(entry.state(), TextValue::of))
        .add("stop_number", entry.stopNumber())
        .build();
  }

  private static Document write(Start.Offsets latest) {
    Document.Builder offsets = Document.builder();
    new TreeMap<>(latest.offsets())
        .forEach((partition, offset) -> offsets.add(partition.toString(), offset));
    return Document.builder()
        .add("topic_id", latest.topicId())
        .add("offsets", offsets.build())
        .build();
  }

  private static <T> Document object(Map<String, T> entries, Function<T, Value> write) {
    Document.Builder object = Document.builder();
    new TreeMap<>(entries).forEach((name, entry) -> object.add(name, write.apply(entry)));
    return object.build();
  }

  private static <T> Map<String, T> map(Document document, String name, Function<Value, T> read) {
    Map<String, T> entries = new TreeMap<>();
    field(document, name, Document.class)
        .toMap()
        .forEach((key, entry) -> entries.put(key, read.apply(entry)));
    return entries;
  }

  private static <T> ArrayValue array(Collection<T> items, Function<T, Value> write) {
    return ArrayValue.of(items.stream().map(write).toList());
  }

  /**
   * @throws TenonException if a later release wrote it
   */
  public static StoredCatalog read(Document document) {
    if (document.isEmpty()) {
      return of(Catalog.EMPTY);
    }
    checkVersion("The catalog has format", number(document, "format"), FORMAT);
    return new StoredCatalog(
        list(document, "definitions", StoredCatalog::readEntry),
        list(document, "replacements", StoredCatalog::readEntry),
        new CatalogMetadata(
            number(document, "last_job_id"),
            list(document, "workspaces", Value::toString),
            new LinkedHashSet<>(list(document, "receipts", Value::toString)),
            optionalTexts(document, "scripted"),
            optionalTexts(document, "holds").entrySet().stream()
                .collect(Collectors.toMap(it -> Long.valueOf(it.getKey()), Map.Entry::getValue)),
            map(document, "types", Value::toString)));
  }

  private static <T> List<T> optionalList(Document document, String name, Function<Value, T> read) {
    return document.get(name).isMissing() ? List.of() : list(document, name, read);
  }

  private static Map<String, String> optionalTexts(Document document, String name) {
    return document.get(name).isMissing() ? Map.of() : map(document, name, Value::toString);
  }

  private static CatalogEntry readEntry(Value value) {
    Document entry = (Document) value;
    return new CatalogEntry(
        readSpec(entry),
        Statement.Kind.valueOf(text(entry, "kind")),
        optionalList(entry, "needs", name -> RelationName.parse(name.toString())),
        entry.get("owner").isMissing() ? null : RelationName.parse(text(entry, "owner")),
        optionalList(entry, "state", Value::toString),
        entry.get("stop_number").isMissing() ? 0 : number(entry, "stop_number"));
  }

  private static DefinitionSpec readSpec(Document spec) {
    RelationName name = new RelationName(text(spec, "workspace"), text(spec, "name"));
    long edition = number(spec, "edition");
    checkVersion(
        "The definition of " + name + " has edition", edition, DefinitionSpec.CURRENT_EDITION);
    return new DefinitionSpec(
        name,
        text(spec, "sql"),
        number(spec, "job_id"),
        number(spec, "publisher_id"),
        new DefinitionSpec.Settled(
            map(spec, "latest", latest -> readOffsets((Document) latest)),
            map(spec, "types", Value::toString),
            spec.get("paused").isTrue(),
            spec.get("refiltered").isTrue(),
            spec.get("rolled_back").isTrue()),
        (int) edition,
        spec.get("outdated_state").isTrue());
  }

  private static Start.Offsets readOffsets(Document latest) {
    Map<Integer, Long> offsets = new TreeMap<>();
    field(latest, "offsets", Document.class)
        .toMap()
        .forEach(
            (partition, offset) ->
                offsets.put(Integer.valueOf(partition), ((IntValue) offset).value()));
    return new Start.Offsets(text(latest, "topic_id"), offsets);
  }

  private static void checkVersion(String subject, long found, int newestKnown) {
    if (found > newestKnown) {
      throw new TenonException(
          ErrorCode.DATA_TOO_NEW,
          "%s %d, and this release knows only up to %d. Run the release that wrote it."
              .formatted(subject, found, newestKnown));
    }
  }

  private static <T> List<T> list(Document document, String name, Function<Value, T> read) {
    return field(document, name, ArrayValue.class).toList().stream().map(read).toList();
  }

  private static long number(Document document, String name) {
    return field(document, name, IntValue.class).value();
  }

  private static String text(Document document, String name) {
    return field(document, name, TextValue.class).toString();
  }

  private static <T> T field(Document document, String name, Class<T> type) {
    Value value = document.get(name);
    if (!type.isInstance(value)) {
      throw new TenonException(
          ErrorCode.DATA_DAMAGED,
          "The stored catalog has no usable " + name + ". Restore a backup.");
    }
    return type.cast(value);
  }
}
