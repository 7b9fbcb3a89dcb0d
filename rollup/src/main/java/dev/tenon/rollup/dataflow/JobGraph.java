package dev.tenon.rollup.dataflow;

import static java.util.Objects.requireNonNull;

import dev.tenon.rollup.data.value.Key;
import dev.tenon.rollup.operator.Change;
import dev.tenon.rollup.plan.Exchange;
import dev.tenon.rollup.plan.Job;
import dev.tenon.rollup.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The chains from a job's inputs to its keyed nodes, and from each of those to the next. */
public final class JobGraph {
  /** Makes a node's vertex. */
  public interface Vertices {
    /**
     * @param number from 0, and lower than those of the nodes that feed it. The numbers follow the
     *     plan's shape, so that is part of the stored layout
     */
    Vertex open(int number, Plan.Keyed node);
  }

  private final Vertices vertices;
  private final Consumer<Rejection> deadLetters;
  private final List<List<ChangeListener>> listenersByInput = new ArrayList<>();
  private int nodes;

  /**
   * @param output takes the rows of a continuous query
   */
  public JobGraph(
      Job job,
      @Nullable ChangeListener output,
      Vertices vertices,
      Consumer<Rejection> deadLetters) {
    this.vertices = vertices;
    this.deadLetters = deadLetters;
    job.inputs().forEach(input -> listenersByInput.add(new ArrayList<>()));
    if (job.plan() instanceof Plan.Sink sink) {
      connect(sink.input(), requireNonNull(output));
    } else if (job.plan() instanceof Plan.Publish) {
      listenersByInput.get(0).add(requireNonNull(output));
    } else {
      add((Plan.Keyed) job.plan());
    }
  }

  private Vertex add(Plan.Keyed node) {
    Vertex vertex = vertices.open(nodes++, node);
    List<Exchange> exchanges = node.exchanges();
    for (int side = 0; side < exchanges.size(); side++) {
      Exchange exchange = exchanges.get(side);
      connect(exchange.input(), new ExchangeWriter(exchange.keying(), vertex, side, deadLetters));
    }
    return vertex;
  }

  /** Makes {@code plan}'s rows enter {@code chain}. */
  private void connect(Plan plan, ChangeListener chain) {
    if (plan instanceof Plan.Step step) {
      connect(step.input(), StepChain.of(step, chain, deadLetters));
    } else if (plan instanceof Plan.Expand expand) {
      connect(
          expand.input(),
          (shard, before, after, dispatch) -> {
            if (after != null) {
              expand.apply(after, row -> chain.changed(shard, null, row, dispatch));
            }
          });
    } else if (plan instanceof Plan.Union union) {
      union.inputs().forEach(input -> connect(input, chain));
    } else if (plan instanceof Plan.Keyed keyed) {
      add(keyed).follow(chain);
    } else {
      listenersByInput.get(((Plan.Read) plan).input()).add(chain);
    }
  }

  /** Where the rows of one of the job's inputs go. */
  public ChangeListener entrance(int input) {
    List<ChangeListener> chains = listenersByInput.get(input);
    return chains.size() == 1
        ? chains.get(0)
        : (shard, before, after, dispatch) ->
            chains.forEach(chain -> chain.changed(shard, before, after, dispatch));
  }

  /** Whether one change can make any number of rows, as in a join. */
  public static boolean fansOut(Job job) {
    return nodesOf(job).stream().anyMatch(Plan.Joining.class::isInstance);
  }

  /** The job's keyed nodes, by their numbers. */
  public static List<Plan.Keyed> nodesOf(Job job) {
    List<Plan.Keyed> nodes = new ArrayList<>();
    Vertex nowhere =
        new Vertex() {
          @Override
          public void take(Key key, Change change, Dispatch dispatch) {}

          @Override
          public void follow(ChangeListener listener) {}
        };
    Vertices listing =
        (number, node) -> {
          nodes.add(node);
          return nowhere;
        };
    var unused =
        new JobGraph(job, (shard, before, after, dispatch) -> {}, listing, rejection -> {});
    return nodes;
  }
}
