package io.evenkeel.spark.hints;

import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.HintErrorHandler;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;

/**
 * A {@code SKEW} hint. As a kind of {@link HintInfo}, Spark carries it to the nearest join for us.
 * Its text leaves out the values, which are customer data.
 */
public final class SkewHint extends HintInfo {
  private static final long serialVersionUID = 1;

  private final List<String> columns;
  private final List<List<Expression>> values;

  /**
   * @param columns none stands for whatever the join's key is
   * @param values constants, one for each column; none stands for the most frequent key
   * @param other another hint on the same relation, whose strategy is kept
   */
  SkewHint(List<String> columns, List<List<Expression>> values, HintInfo other) {
    super(other.strategy());
    this.columns = columns;
    this.values = values;
  }

  /** Whether the hint's columns are among those of a join key. */
  public boolean isOn(List<Expression> key) {
    return columns.stream()
        .allMatch(column -> Plans.columnNames(key).stream().anyMatch(column::equalsIgnoreCase));
  }

  /**
   * The partitions of a finished exchange that the hint calls skewed, as the planner counts them.
   */
  public Set<Integer> partitions(List<Expression> key, EvenkeelExchange exchange) {
    if (!isOn(key)) {
      return Set.of();
    }
    boolean namesWholeKeys =
        !values.isEmpty() && Plans.columnNames(key).stream().allMatch(name -> place(name) >= 0);
    if (!namesWholeKeys) {
      return mostFrequent(exchange.batches().statistics());
    }
    Set<Integer> partitions = new HashSet<>();
    for (List<Expression> value : values) {
      List<Expression> constants = key.stream().map(part -> withValues(part, value)).toList();
      boolean isNull = constants.stream().allMatch(constant -> constant.eval(null) == null);
      partitions.add(isNull ? exchange.numPartitions() : exchange.partitionOf(constants));
    }
    return Set.copyOf(partitions);
  }

  @Override
  public HintInfo merge(HintInfo other, HintErrorHandler errors) {
    return new SkewHint(columns, values, super.merge(other, errors));
  }

  @Override
  public String toString() {
    return "(skew="
        + columns
        + (strategy().isEmpty() ? "" : ", strategy=" + strategy().get())
        + ")";
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof SkewHint;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof SkewHint that
        && super.equals(that)
        && columns.equals(that.columns)
        && values.equals(that.values);
  }

  @Override
  public int hashCode() {
    return Objects.hash(super.hashCode(), columns, values);
  }

  private static Set<Integer> mostFrequent(ExchangeStatistics statistics) {
    long nullKeys = statistics.rows(statistics.partitions());
    return statistics.mostFrequentKeys().stream()
        .findFirst()
        .filter(key -> statistics.keyRows().getOrDefault(key, 0L) > nullKeys)
        .map(key -> Set.of(KeyPrint.partition(key)))
        .orElse(nullKeys > 0 ? Set.of(statistics.partitions()) : Set.of());
  }

  private Expression withValues(Expression keyPart, List<Expression> value) {
    return Expressions.orNull(
        Expressions.substitute(
            keyPart,
            column ->
                Expressions.castOrNull(
                    value.get(place(((Attribute) column).name())), column.dataType())));
  }

  private int place(String name) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }
}
