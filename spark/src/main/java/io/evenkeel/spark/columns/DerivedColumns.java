package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** Adds a column for each expression to a stream, and splits a batch whose results are large. */
public final class DerivedColumns implements BatchSource {
  private final BatchSource source;
  private final List<ColumnKind> inputKinds;
  private final Batch values;
  private final BatchProjection projection;

  /** The rows of the last batch that are not yet evaluated. */
  private @Nullable Batch remainder;

  /**
   * @param input the first columns of the source's batches; any others are dropped
   */
  public DerivedColumns(BatchSource source, List<Attribute> input, List<Expression> expressions) {
    this.source = source;
    inputKinds = PackedSchema.kinds(RowPacker.columns(input, List.of()));
    values = new Batch(PackedSchema.kinds(expressions));
    projection = BatchProjection.of(expressions, input, values, 0);
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = remainder == null ? source.next() : remainder;
    if (batch == null) {
      return null;
    }
    values.clear();
    values.ensureCapacity(batch.size());
    int count = projection.projectWithin(batch, Batch.TARGET_BYTES);
    values.setSize(count);
    remainder = null;
    if (count < batch.size()) {
      remainder = new Batch(inputKinds);
      remainder.append(batch, count, batch.size() - count);
    }
    return Batch.viewOf(
        count,
        Stream.concat(
                IntStream.range(0, inputKinds.size()).mapToObj(batch::column),
                IntStream.range(0, values.width()).mapToObj(values::column))
            .toArray(Column[]::new));
  }
}
