package io.evenkeel.doctor.run;

import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.plan.Join;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Hands each of a query's logged decisions to one of its joins. */
public final class UnclaimedDecisions {
  private final List<LoggedDecision> decisions;

  public UnclaimedDecisions(Query query) {
    decisions = new ArrayList<>(query.decisions());
  }

  /** An event names no node, but decisions are posted in the order in which stages are planned. */
  public Optional<LoggedDecision> claim(Join join) {
    List<LoggedDecision> alike =
        decisions.stream()
            .filter(made ->
                made.operator().equals(join.operator())
                    && made.joinType().equals(join.type().printed()))
            .toList();
    Optional<LoggedDecision> decision =
        alike.stream()
            .filter(made -> made.keys().equals(join.keyNames()))
            .findFirst()
            .or(() -> alike.stream().findFirst());
    decision.ifPresent(decisions::remove);
    return decision;
  }
}
