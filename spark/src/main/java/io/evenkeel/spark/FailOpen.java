package io.evenkeel.spark;

import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.interop.Rules;
import io.evenkeel.spark.interop.Scala;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a failure in one of our rules into a plan without that rule's change, and one warning.
 *
 * <p>Spark's own failures, such as a cancelled job, are checked exceptions and pass through.
 */
final class FailOpen {
  private static final Logger LOG = LoggerFactory.getLogger(FailOpen.class);

  /** A rule that is given the session's settings as they are now. */
  interface Rule<P> {
    P apply(SparkSession session, P plan, Settings settings);
  }

  private final AtomicBoolean warned = new AtomicBoolean();

  <P> Rules.PlanRule<P> around(Rule<P> rule) {
    return around(rule, UnaryOperator.identity());
  }

  <P> Rules.PlanRule<P> around(Rule<P> rule, UnaryOperator<P> fallback) {
    return (session, plan) -> {
      Settings settings = new Settings(Scala.map(session.sessionState().conf().getAllConfs()));
      try {
        return rule.apply(session, plan, settings);
      } catch (RuntimeException | LinkageError | AssertionError e) {
        if (!settings.get(Setting.FAIL_OPEN)) {
          throw e;
        }
        if (warned.compareAndSet(false, true)) {
          LOG.warn("Evenkeel could not plan a query, which runs without that change.", e);
        } else {
          LOG.debug("Evenkeel could not plan a query.", e);
        }
        return fallback.apply(plan);
      }
    };
  }
}
