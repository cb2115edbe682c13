package io.evenkeel.doctor.run;

import io.evenkeel.doctor.history.Task;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.PlanText;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one input of an operator gave to each task. A task that has not finished has reported
 * nothing, so it gets its part of what was written and has not been read.
 */
public final class InputRun {
  private static final Pattern PARTITION_COUNT = Pattern.compile(", (\\d{1,9})\\)$");

  private final QueryRun query;
  private final StageRun stage;
  private final PlanNode input;
  private final List<PlanNode> shuffles;
  private final Series rows;
  private final Series bytes;

  /**
   * @param operator the consumer of {@code input}, whose other input may reuse the same shuffle
   */
  public InputRun(QueryRun query, StageRun stage, PlanNode operator, PlanNode input) {
    this.query = query;
    this.stage = stage;
    this.input = input;
    List<PlanNode> nodes = input.inStage();
    // Through a union, a task reads only one of the branches, so no shuffle stands for the input.
    shuffles =
        nodes.stream().anyMatch(PlanNode::isUnion)
            ? List.of()
            : nodes.stream().filter(PlanNode::isShuffle).toList();
    Series rowsRead = stage.series(task -> 0);
    Series bytesRead = rowsRead;
    for (PlanNode shuffle : shuffles) {
      long readers = readers(operator, shuffle);
      Series records = stage.series(shuffle, Metric.RECORDS_READ);
      Series blocks =
          stage
              .series(shuffle, Metric.LOCAL_BYTES_READ)
              .plus(stage.series(shuffle, Metric.REMOTE_BYTES_READ));
      rowsRead = rowsRead.plus(completed(records, readers, shuffle, Metric.RECORDS_WRITTEN));
      bytesRead = bytesRead.plus(completed(blocks, readers, shuffle, Metric.BYTES_WRITTEN));
    }
    bytes = bytesRead;
    rows =
        shuffles.isEmpty() && !input.isBroadcast()
            ? query
                .rowCounter(input)
                .map(counter -> stage.series(counter, Metric.OUTPUT_ROWS))
                .orElse(rowsRead)
            : rowsRead;
  }

  public PlanNode node() {
    return input;
  }

  /** Zero for a broadcast. */
  public Series rows() {
    return rows;
  }

  /** Compressed bytes read from shuffles. */
  public Series bytes() {
    return bytes;
  }

  public OptionalLong totalRows() {
    return query.rows(input);
  }

  /** The first shuffle that it reads, though perhaps through other operators. */
  public Optional<PlanNode> shuffle() {
    return shuffles.stream().findFirst();
  }

  /** The nearest operator that does more than bring a shuffle's rows, if there is one. */
  public Optional<PlanNode> operatorBeforeShuffle() {
    return input.inStage().stream().filter(node -> !node.onlyMovesRows()).findFirst();
  }

  public boolean isPlainShuffle() {
    return shuffles.size() == 1 && operatorBeforeShuffle().isEmpty();
  }

  /** Whether the query asked for the shuffle. Spark 3.0 prints only whether AQE may change it. */
  public boolean isRepartitioned() {
    List<String> arguments = shuffleArguments();
    return arguments.size() > 1 && arguments.get(1).matches("RE(PARTITION|BALANCE).*|false");
  }

  /** The expressions that the shuffle hashes, as printed. */
  public List<String> shuffleKeys() {
    String partitioning = shuffleArguments().stream().findFirst().orElse("");
    List<String> arguments =
        partitioning.startsWith("hashpartitioning(")
            ? PlanText.firstArguments(partitioning)
            : List.of();
    return arguments.isEmpty() ? arguments : arguments.subList(0, arguments.size() - 1);
  }

  /** Before any are coalesced or split. */
  public int partitions() {
    Matcher count = PARTITION_COUNT.matcher(shuffleArguments().stream().findFirst().orElse(""));
    return count.find() ? Integer.parseInt(count.group(1)) : stage.taskCount();
  }

  public Optional<StageRun> writer() {
    return shuffle().flatMap(query::writerOf);
  }

  /** The tasks that wrote to the shuffle, or many if it was written by an earlier query. */
  public int mappers() {
    return shuffle()
        .flatMap(node -> query.writerOf(node).map(writer -> writer.size()))
        .orElse(Integer.MAX_VALUE);
  }

  /** A metric of the shuffle or broadcast, or zero. */
  public long exchanged(Metric metric) {
    return (input.isBroadcast() ? Optional.of(input) : shuffle())
        .map(exchange -> query.total(exchange, metric))
        .orElse(0L);
  }

  /** A metric of AQE's reader, or zero. */
  public long readerTotal(Metric metric) {
    return shuffle().flatMap(InputRun::reader).map(node -> query.total(node, metric)).orElse(0L);
  }

  public boolean isCoalesced() {
    return isRead("coalesced");
  }

  /** Whether AQE has each task read what a map task wrote, whatever the keys. */
  public boolean isReadLocally() {
    return isRead("local");
  }

  /** What AQE took a task's bytes to be. It reports them only where it changed the partitions. */
  public OptionalLong bytesSeenByAqe(int task) {
    List<Long> sizes = shuffle().map(this::sizesSeenByAqe).orElse(List.of());
    int partition = stage.tasks().get(task).partition();
    return partition >= 0 && partition < sizes.size()
        ? OptionalLong.of(sizes.get(partition))
        : OptionalLong.empty();
  }

  private boolean isRead(String way) {
    return shuffle()
        .flatMap(InputRun::reader)
        .filter(reader -> reader.arguments().contains(way))
        .isPresent();
  }

  private List<String> shuffleArguments() {
    return shuffle().map(node -> PlanText.split(node.arguments(), ", ")).orElse(List.of());
  }

  private List<Long> sizesSeenByAqe(PlanNode shuffle) {
    return reader(shuffle)
        .flatMap(reader -> reader.metricId(Metric.PARTITION_SIZES))
        .map(query.query()::driverValues)
        .filter(sizes -> sizes.size() == stage.stage().taskCount())
        .orElse(List.of());
  }

  private Series completed(Series shared, long readers, PlanNode shuffle, Metric written) {
    Series read = Series.of(stage.size(), task -> shared.get(task) / readers);
    if (shuffle.isEvenkeels()) {
      // Evenkeel's joins leave rows with NULL keys unread, and read others twice.
      return read;
    }
    List<Long> sizes = sizesSeenByAqe(shuffle);
    ToLongFunction<Task> weight =
        task ->
            task.partition() >= 0 && task.partition() < sizes.size()
                ? sizes.get(task.partition())
                : 1;
    long allWeight = sizes.isEmpty() ? stage.taskCount() : sizes.stream().mapToLong(n -> n).sum();
    long unreadWeight =
        allWeight - stage.tasks().stream().filter(Task::succeeded).mapToLong(weight).sum();
    double unreadByWeight =
        (double) Math.max(0, query.total(shuffle, written) - read.sum())
            / (double) Math.max(1, unreadWeight);
    return Series.of(
        stage.size(),
        index -> {
          Task task = stage.tasks().get(index);
          return task.succeeded()
              ? read.get(index)
              : (long) (unreadByWeight * (double) weight.applyAsLong(task));
        });
  }

  private static Optional<PlanNode> reader(PlanNode shuffle) {
    return shuffle.consumer().filter(PlanNode::isShuffleReader);
  }

  /** The readers of a reused shuffle all add to the same metrics. */
  private static long readers(PlanNode operator, PlanNode shuffle) {
    List<PlanNode> above =
        operator.consumersInStage().stream().takeWhile(node -> !node.isUnion()).toList();
    PlanNode top = above.isEmpty() ? operator : above.get(above.size() - 1);
    Optional<Long> id = shuffle.metricId(Metric.RECORDS_READ);
    return Math.max(
        1,
        top.inStage().stream()
            .filter(node -> node.metricId(Metric.RECORDS_READ).equals(id))
            .count());
  }
}
