package io.evenkeel.doctor.causes;

import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.StageRun;
import java.util.List;
import java.util.Optional;

/** A join that a later {@code coalesce} has squeezed into fewer tasks than there are slots. */
final class FewTasks {
  private FewTasks() {}

  /** A coalesce adds no shuffle, so it takes the whole stage below it into its own few tasks. */
  static boolean isCoalesced(PlanNode operator) {
    return operator.consumersInStage().stream().anyMatch(node -> node.name().equals("Coalesce"));
  }

  static Optional<Finding> find(JoinRun run) {
    StageRun stage = run.stage();
    if (!isCoalesced(run.join().node()) || 2L * stage.taskCount() > stage.slots()) {
      return Optional.empty();
    }
    long lost = stage.ownMillis() - stage.millis().sum() / stage.slots();
    String evidence =
        "The coalesce above the join makes it run in %s, on %s slots."
            .formatted(Units.count(stage.taskCount(), "task", "tasks"), Units.count(stage.slots()));
    long rowBytes = run.input(run.largerSide()).exchanged(Metric.DATA_SIZE);
    Fix fix =
        Fix.advice(
                "Use repartition in place of coalesce, so that only what follows runs in few tasks.")
            .saving(
                (double) lost - Costs.shuffleMillis(run.output().sum(), rowBytes, stage.slots()));
    return Optional.of(Finding.of(Cause.FEW_TASKS, lost, evidence, List.of(fix)));
  }
}
