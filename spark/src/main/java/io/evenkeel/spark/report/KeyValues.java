package io.evenkeel.spark.report;

import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.Source;
import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.RowHasher;
import io.evenkeel.spark.columns.BatchRow;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.InternalJobs;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.rdd.MappedRdd;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataTypes;

/** Reads a hot key's value from a shuffle, since statistics hold only hashes. */
final class KeyValues {
  private static final int MAX_LENGTH = 200;

  private KeyValues() {}

  /** The key's columns as text. One task reads its partition up to the first row that has it. */
  static List<String> find(BatchShuffle shuffle, EvenkeelHashJoin join, Side side, long print) {
    KeyedSchema schema = shuffle.schema();
    List<Attribute> columns = Plans.output(join.child(side));
    List<Expression> asText =
        join.keys(side).stream()
            .map(key -> Expressions.castOrNull(key, DataTypes.StringType))
            .toList();
    Source.Slice partition = Source.Slice.whole(PartitionRange.of(KeyPrint.partition(print)));
    return InternalJobs.collect(
        new MappedRdd<>(
            shuffle.read(List.of(partition)),
            String.class,
            (batches, index, task) ->
                firstRow(batches, schema, columns, print).stream()
                    .map(row -> Expressions.projection(asText, columns).apply(row))
                    .flatMap(row -> IntStream.range(0, row.numFields()).mapToObj(i -> text(row, i)))
                    .toList()
                    .iterator()));
  }

  private static Optional<InternalRow> firstRow(
      Iterator<Batch> batches, KeyedSchema schema, List<Attribute> columns, long print) {
    RowHasher hasher = schema.keyPrintHasher();
    while (batches.hasNext()) {
      Batch batch = batches.next();
      long[] hashes = hasher.hash(batch);
      for (int row = 0; row < batch.size(); row++) {
        if (KeyPrint.matches(print, hashes[row])) {
          BatchRow view = new BatchRow(columns, List.of());
          view.bind(batch, batch);
          return Optional.of(view.at(row, 0));
        }
      }
    }
    return Optional.empty();
  }

  private static String text(InternalRow row, int field) {
    String text = String.valueOf(row.getUTF8String(field));
    return text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
  }
}
