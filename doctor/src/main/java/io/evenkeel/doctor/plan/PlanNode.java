package io.evenkeel.doctor.plan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One operator. Navigation passes over the nodes that only wrap another, such as code generation's
 * and AQE's stages. Nodes are told apart by identity.
 */
public final class PlanNode {
  public static final PlanNode EMPTY = new PlanNode("", "", List.of(), Map.of(), Map.of());

  private static final Pattern WRITE =
      Pattern.compile(
          "WriteFiles|Execute (Insert|Create)\\w+|AppendData|Overwrite\\w+|ReplaceData");

  private static final String SPLIT_MARK = "(skew=true)";
  private static final Set<String> LIMITS = Set.of("CollectLimit", "LocalLimit", "GlobalLimit");
  private static final Set<String> MOVERS =
      Set.of(
          "Sort",
          "ColumnarToRow",
          "EvenkeelPack",
          "EvenkeelInput",
          "EvenkeelSpread",
          "EvenkeelSkip",
          "EvenkeelUnshuffled");

  private final String name;
  private final String text;
  private final List<PlanNode> children;
  private final Map<Metric, Long> metricIds;
  private final Map<String, String> metadata;
  private final boolean isWrapper;
  private @Nullable PlanNode parent;
  private @Nullable List<PlanNode> inputs;

  public PlanNode(
      String name,
      String text,
      List<PlanNode> children,
      Map<Metric, Long> metricIds,
      Map<String, String> metadata) {
    this.name = name.strip();
    this.text = text.strip();
    this.children = children;
    this.metricIds = metricIds;
    this.metadata = metadata;
    // A wait's second child only holds it back.
    isWrapper =
        children.size() == 1
            ? wraps(this.name)
            : children.size() == 2 && this.name.equals("EvenkeelWait");
    children.forEach(child -> child.parent = this);
  }

  public String name() {
    return name;
  }

  /** The name without the mark of a split, as a decision has it. */
  public String operator() {
    return name.replace(SPLIT_MARK, "");
  }

  /** The node's line in a printed plan. */
  public String text() {
    return text;
  }

  /** The text after the name. */
  public String arguments() {
    return text.startsWith(name) ? text.substring(name.length()).strip() : text;
  }

  public Optional<Long> metricId(Metric metric) {
    return Optional.ofNullable(metricIds.get(metric));
  }

  /** A fact about a file scan, or the empty string. */
  public String metadata(String key) {
    return metadata.getOrDefault(key, "");
  }

  /** Inputs and subqueries. */
  private List<PlanNode> below() {
    return children.stream().map(PlanNode::unwrapped).toList();
  }

  /** The operators whose rows this one reads. */
  public List<PlanNode> inputs() {
    if (inputs == null) {
      inputs = below().stream().filter(child -> !child.isSubquery()).toList();
    }
    return inputs;
  }

  /** The operator that reads this one's rows. */
  public Optional<PlanNode> consumer() {
    PlanNode above = parent;
    while (above != null && above.isWrapper) {
      above = above.parent;
    }
    return Optional.ofNullable(above);
  }

  /** The operators that this one's rows flow through in the same tasks, the nearest first. */
  public List<PlanNode> consumersInStage() {
    List<PlanNode> consumers = new ArrayList<>();
    for (PlanNode above = consumer().orElse(null);
        above != null && !above.endsStage();
        above = above.consumer().orElse(null)) {
      consumers.add(above);
    }
    return consumers;
  }

  /** This operator and all below it, parents first. */
  public List<PlanNode> all() {
    return descend(PlanNode::below);
  }

  /** This operator and its inputs, down to and including those that another stage fills. */
  public List<PlanNode> inStage() {
    return descend(node -> node.endsStage() ? List.of() : node.inputs());
  }

  /** The operators that produce this one's rows from nothing else in the plan. */
  public List<PlanNode> leaves() {
    return descend(PlanNode::inputs).stream().filter(node -> node.inputs().isEmpty()).toList();
  }

  /** The name under which a stage lists the RDD that runs this operator. */
  public String scope() {
    for (PlanNode above = parent; above != null; above = above.parent) {
      if (above.name.startsWith("WholeStageCodegen")) {
        return above.name;
      } else if (above.name.equals("InputAdapter")) {
        break;
      }
    }
    return name;
  }

  public boolean isUnderAqe() {
    for (PlanNode above = parent; above != null; above = above.parent) {
      if (above.name.equals("AdaptiveSparkPlan")) {
        return true;
      } else if (above.isCacheScan()) {
        break;
      }
    }
    return false;
  }

  public boolean isShuffle() {
    return name.endsWith("Exchange") && !isBroadcast() && !isWrapper;
  }

  public boolean isBroadcast() {
    return name.endsWith("BroadcastExchange") || name.equals("EvenkeelBroadcast");
  }

  /** AQE's reader, which had another name before Spark 3.2. */
  public boolean isShuffleReader() {
    return name.equals("AQEShuffleRead") || name.endsWith("CustomShuffleReader");
  }

  public boolean isAggregate() {
    return name.endsWith("Aggregate");
  }

  public boolean isProjection() {
    return name.equals("Project");
  }

  public boolean isLimit() {
    return LIMITS.contains(name);
  }

  public boolean isEvenkeels() {
    return name.startsWith("Evenkeel");
  }

  /** Whether AQE or Evenkeel has split a skewed partition of it. */
  public boolean isSplit() {
    return name.contains(SPLIT_MARK);
  }

  public boolean isUnion() {
    return name.endsWith("Union");
  }

  /** Spark's window or ours. Unlike some that {@link #isWindow} matches, it keeps every row. */
  public boolean computesWindow() {
    return name.equals("Window") || name.startsWith("EvenkeelWindow");
  }

  public boolean isWindow() {
    return name.contains("Window");
  }

  /** Whether it drops the rows that a filter on a window's rank would. */
  public boolean limitsWindow() {
    return name.equals("WindowGroupLimit");
  }

  public boolean isWrite() {
    return WRITE.matcher(name).matches();
  }

  /** Whether it gives one row for each that it reads, with the same columns. */
  public boolean onlyMovesRows() {
    return isShuffle() || isBroadcast() || isShuffleReader() || MOVERS.contains(name);
  }

  /** The first operator at or under this one that is more than a wrapper. */
  public PlanNode unwrapped() {
    PlanNode node = this;
    while (node.isWrapper) {
      node = node.children.get(0);
    }
    return node;
  }

  private static boolean wraps(String name) {
    return name.startsWith("WholeStageCodegen")
        || name.endsWith("QueryStage")
        || name.equals("InputAdapter")
        || name.equals("ReusedExchange")
        || name.equals("EvenkeelFirst")
        || name.equals("AdaptiveSparkPlan");
  }

  private boolean isSubquery() {
    return name.contains("Subquery");
  }

  private boolean isCacheScan() {
    return name.equals("InMemoryTableScan") || name.startsWith("Scan In-memory");
  }

  private boolean endsStage() {
    return isShuffle() || isBroadcast() || isSubquery() || isCacheScan();
  }

  private List<PlanNode> descend(Function<PlanNode, List<PlanNode>> next) {
    List<PlanNode> nodes = new ArrayList<>();
    Deque<PlanNode> pending = new ArrayDeque<>(List.of(unwrapped()));
    while (!pending.isEmpty()) {
      PlanNode node = pending.pop();
      nodes.add(node);
      List<PlanNode> below = next.apply(node);
      for (int i = below.size() - 1; i >= 0; i--) {
        pending.push(below.get(i));
      }
    }
    return nodes;
  }
}
