package dev.tenon.ingest.format.connect;

import dev.tenon.rollup.data.error.TenonException;
import dev.tenon.rollup.data.json.JsonReader;
import dev.tenon.rollup.data.value.Document;
import dev.tenon.rollup.data.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keys and values as Kafka Connect writes JSON, with a schema or without. Not thread-safe. */
public final class ConnectJson {
  private final SchemaWrapper keys = new SchemaWrapper();
  private final SchemaWrapper values = new SchemaWrapper();

  // Each learns the shape of what it reads, so keys and values do not share one.
  private final JsonReader keyJson = new JsonReader();
  private final JsonReader valueJson = new JsonReader();

  /**
   * The documents of a message.
   *
   * @param type of the one document, if that is a payload. If null, each may still be in its
   *     wrapper
   */
  public record Documents(List<JsonReader.Part> parts, @Nullable ConnectType type) {}

  /** The key, if it is a JSON object or is wrapped in one. */
  public @Nullable Value readKey(byte[] key) {
    SchemaWrapper.Content content = keys.readQuickly(key);
    if (content != null) {
      return content.decode();
    }
    Document object = readObject(key, keyJson);
    return object == null ? null : keys.unwrap(object).decode();
  }

  /** What a key or a value of declared columns wraps; null if it is no wrapper. */
  @Nullable Value readPayload(byte[] bytes) {
    SchemaWrapper.Content content = values.readQuickly(bytes);
    if (content != null) {
      return content.decode();
    }
    Document object = readObject(bytes, valueJson);
    return object != null && SchemaWrapper.isWrapper(object)
        ? values.unwrap(object).decode()
        : null;
  }

  private static @Nullable Document readObject(byte[] bytes, JsonReader json) {
    try {
      boolean mayBeObject =
          bytes.length > 0 && (bytes[0] == '{' || Character.isWhitespace(bytes[0]));
      return mayBeObject && json.readValue(bytes) instanceof Document object ? object : null;
    } catch (TenonException notJson) {
      return null;
    }
  }

  public Documents readMessage(byte[] message) {
    SchemaWrapper.Content content = values.readQuickly(message);
    return content != null && content.payload() instanceof Document payload
        ? new Documents(
            List.of(new JsonReader.Accepted(0, message.length, payload)), content.type())
        : new Documents(valueJson.readMessage(message), null);
  }

  /** What is in one of a message's {@link Documents}. */
  public SchemaWrapper.Content unwrap(Document document, @Nullable ConnectType type) {
    return type != null ? new SchemaWrapper.Content(document, type) : values.unwrap(document);
  }
}
