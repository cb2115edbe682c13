package io.evenkeel.spark.search;

import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.batch.Router;
import io.evenkeel.spark.balance.RetryAnalysis;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.condition.KeyAlternatives.JoinKeys;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.rdd.MappedRdd;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.LongAccumulator;

/**
 * One side of a {@link HashSearch}, shuffled by each of its keys. The input is evaluated once: the
 * later shuffles read the first.
 *
 * <p>Spark might never evaluate a key for some row, so one that raises an error is packed as NULL,
 * and counted.
 */
final class HashedSide {
  private final List<PackedSchema> schemas = new ArrayList<>();
  private final Map<KeyedSchema, BatchShuffle> shuffles = new HashMap<>();
  private final BatchShuffle first;
  private final LongAccumulator failures;
  private final int partitions;
  private final RetryCheck retryCheck;
  private final Metrics metrics;

  HashedSide(SparkPlan input, List<JoinKeys> keys, Side side, int partitions, Metrics metrics) {
    this.metrics = metrics;
    this.partitions = partitions;
    retryCheck = RetryAnalysis.chooseForInternalShuffle(input);
    PackedSchema all = PackedSchema.of(Plans.output(input), columnsFor(keys, side));
    int used = 0;
    for (JoinKeys key : keys) {
      schemas.add(all.withKeys(used, used + key.of(side).size()));
      used += key.of(side).size();
    }
    failures = input.sparkContext().longAccumulator();
    RDD<Batch> rows = EvenkeelPack.batchesOf(input);
    if (used < all.columns().keys().size()) {
      rows = counting(rows, all.columns().keys().get(used), failures);
    }
    first = shuffle(rows, 0);
    shuffles.put(first.schema(), first);
  }

  /** The parts of every key, and then whether any failed, if any can. */
  static List<Expression> columnsFor(List<JoinKeys> keys, Side side) {
    List<Expression> parts = keys.stream().flatMap(key -> key.of(side).stream()).toList();
    List<Expression> columns = new ArrayList<>(parts.stream().map(Expressions::orNull).toList());
    Optional<Expression> anyFails =
        parts.stream()
            .filter(part -> !(part instanceof Attribute))
            .map(Expressions::fails)
            .reduce(Or::new);
    anyFails.ifPresent(columns::add);
    return columns;
  }

  PackedSchema schema(int key) {
    return schemas.get(key);
  }

  /** The columns of the keys before this one. */
  List<KeyedSchema> keysBefore(int key) {
    return schemas.subList(0, key).stream().map(PackedSchema::columns).toList();
  }

  /** All rows by one key. The shuffle has yet to be run. */
  BatchShuffle by(int key) {
    return shuffles.computeIfAbsent(
        schema(key).columns(), columns -> shuffle(first.readByMapper(), key));
  }

  /** Some of this side's rows by one key. */
  BatchShuffle shuffle(RDD<Batch> rows, int key) {
    KeyedSchema columns = schema(key).columns();
    int count = partitions;
    return new BatchShuffle(
        rows, columns, mapIndex -> Router.byKey(columns, count), count, retryCheck, metrics);
  }

  /** Known once the first shuffle has run. */
  boolean hasFailedKeys() {
    return !failures.isZero();
  }

  private static RDD<Batch> counting(RDD<Batch> rows, int flagColumn, LongAccumulator flags) {
    return MappedRdd.peeking(
        rows,
        Batch.class,
        batch -> {
          LongColumn column = (LongColumn) batch.column(flagColumn);
          for (int row = 0; row < batch.size(); row++) {
            if (column.get(row) != 0) {
              flags.add(1);
            }
          }
        });
  }
}
