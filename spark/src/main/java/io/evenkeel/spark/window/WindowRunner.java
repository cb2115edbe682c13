package io.evenkeel.spark.window;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.memory.Workspace;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.sort.SortedRows;
import io.evenkeel.engine.window.WindowRun;
import io.evenkeel.spark.columns.DerivedColumns;
import io.evenkeel.spark.memory.MemoryMetrics;
import io.evenkeel.spark.rdd.PullIterator;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Runs the engine's sort and window inside a Spark task. */
record WindowRunner(
    WindowRecipe recipe, List<Attribute> input, List<Expression> derived, MemoryMetrics metrics)
    implements Serializable {

  KeyedSchema inputSchema() {
    return new KeyedSchema(recipe.kinds().subList(0, recipe.width()), List.of());
  }

  /** The input's columns and the derived ones. */
  BatchSource prepare(Iterator<Batch> batches) {
    BatchSource rows = PullIterator.sourceOf(batches);
    return derived.isEmpty()
        ? rows.map(batch -> batch.beside(recipe.width(), Batch.viewOf(0)))
        : new DerivedColumns(rows, input, derived);
  }

  /** For a task that has all rows of its partitions. */
  Iterator<Batch> runWhole(Iterator<Batch> batches, TaskContext task) {
    Workspace workspace = open(task);
    SortedRows rows =
        new SortedRows(
            prepare(batches), recipe.kinds(), new RowOrder(recipe.sortKeys()), workspace);
    Batch nothing = new Batch(recipe.spec().outlineKinds());
    return run(rows, nothing, nothing, workspace);
  }

  Iterator<Batch> run(SortedRows rows, Batch before, Batch after, Workspace workspace) {
    return new PullIterator<>(
        WindowRun.open(recipe.spec(), rows, recipe.width(), before, after, workspace)::next);
  }

  Workspace open(TaskContext task) {
    return metrics.open(task, recipe.maxBytes());
  }
}
