package dev.tenon.query.planner;

import dev.tenon.query.catalog.Catalog;
import dev.tenon.query.catalog.CollectionDefinition;
import dev.tenon.query.catalog.Definition;
import dev.tenon.query.catalog.StreamDefinition;
import dev.tenon.query.syntax.Statement;
import dev.tenon.rollup.error.ErrorCode;
import dev.tenon.rollup.error.TenonException;
import dev.tenon.rollup.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Checks how a new collection would be connected to the rest, directly and through topics. */
public final class Wiring {
  private Wiring() {}

  public static void check(
      CollectionDefinition collection, Statement.CreateCollection statement, Catalog catalog) {
    for (Definition upstream : upstream(collection, catalog, false)) {
      if (upstream.name().equals(collection.name())) {
        throw new TenonException(
            ErrorCode.INVALID_STATEMENT,
            collection.name()
                + " would be among its own inputs, or theirs. Give the new collection another name.",
            statement.name().position());
      }
    }
    List<Definition> feeders = upstream(collection, catalog, true);
    Plan.Publish publication = collection.publication();
    String deadLetterTopic = collection.job().deadLetterTopic();
    Options options = CollectionPlanner.options(statement);
    if (publication != null) {
      checkNoLoop(publication.topic(), "KAFKA_TOPIC", options, feeders);
      checkNotShared(
          publication.topic(),
          "KAFKA_TOPIC",
          options,
          others(collection, catalog).filter(it -> writesTo(it, publication.topic())));
    }
    if (deadLetterTopic != null) {
      checkNoLoop(deadLetterTopic, "DEAD_LETTER_TOPIC", options, feeders);
      Stream<CollectionDefinition> all =
          Stream.concat(Stream.of(collection), others(collection, catalog));
      checkNotShared(
          deadLetterTopic,
          "DEAD_LETTER_TOPIC",
          options,
          all.filter(it -> publishesTo(it, deadLetterTopic)));
    }
  }

  private static void checkNoLoop(
      String topic, String option, Options options, List<Definition> feeders) {
    for (Definition feeder : feeders) {
      if (feeder instanceof StreamDefinition stream && stream.feed().topic().equals(topic)) {
        throw options.invalid(
            option,
            "'%s' feeds this collection through the stream %s, so records would go round for ever. Choose another topic."
                .formatted(topic, stream.name()));
      }
    }
  }

  private static void checkNotShared(
      String topic, String option, Options options, Stream<CollectionDefinition> writers) {
    Optional<CollectionDefinition> writer = writers.findFirst();
    if (writer.isPresent()) {
      throw options.invalid(
          option,
          "'%s' is already written by %s, and published rows need a topic to themselves. Choose another topic."
              .formatted(topic, writer.get().name()));
    }
  }

  /** Every version of all that {@code collection} reads, directly or not. */
  private static List<Definition> upstream(
      Definition collection, Catalog catalog, boolean throughTopics) {
    List<Definition> unseen = new ArrayList<>(catalog.allVersions());
    List<Definition> found = new ArrayList<>(List.of(collection));
    for (int i = 0; i < found.size(); i++) {
      Definition reader = found.get(i);
      Predicate<Definition> feedsReader =
          it ->
              reader.inputs().contains(it.name())
                  || (throughTopics
                      && reader instanceof StreamDefinition stream
                      && writesTo(it, stream.feed().topic()));
      unseen.stream().filter(feedsReader).forEach(found::add);
      unseen.removeIf(feedsReader);
    }
    return found.subList(1, found.size());
  }

  private static Stream<CollectionDefinition> others(Definition collection, Catalog catalog) {
    return catalog.allVersions().stream()
        .filter(it -> it instanceof CollectionDefinition && !it.name().equals(collection.name()))
        .map(CollectionDefinition.class::cast);
  }

  private static boolean writesTo(Definition definition, String topic) {
    return definition instanceof CollectionDefinition
        && definition.topics().stream().anyMatch(it -> it.name().equals(topic));
  }

  private static boolean publishesTo(CollectionDefinition collection, String topic) {
    return collection.publication() != null && collection.publication().topic().equals(topic);
  }
}
