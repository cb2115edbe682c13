package io.evenkeel.spark.join;

import io.evenkeel.core.plan.JoinTask;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.join.HashJoin;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.engine.memory.SpillSpace;
import io.evenkeel.spark.memory.LocalScratchFile;
import io.evenkeel.spark.memory.MemoryMetrics;
import io.evenkeel.spark.memory.TaskReservation;
import io.evenkeel.spark.rdd.PullIterator;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/** Runs the engine's join inside a Spark task. */
record JoinRunner(JoinRecipe recipe, MemoryMetrics metrics) implements Serializable {
  Iterator<Matches> run(
      JoinTask task, BatchSource leftRows, BatchSource rightRows, TaskContext context) {
    SpillSpace spills = LocalScratchFile.spaceOf(context);
    HashJoin join = new HashJoin(recipe.newSetup(), TaskReservation.of(context), spills);
    context.addTaskCompletionListener(
        (TaskCompletionListener)
            ended -> {
              join.close();
              metrics.report(context, spills.spilledBytes(), join.peakBytes());
            });
    join.start(task.output(), leftRows, rightRows, task.buildSide());
    return new PullIterator<>(() -> {
      while (join.advance()) {
        context.killTaskIfInterrupted();
        if (join.matches().size() > 0) {
          return join.matches();
        }
      }
      return null;
    });
  }
}
