package io.evenkeel.cli.compare;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.measure.Measurement;
import io.evenkeel.cli.script.Statement;
import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.core.settings.Setting;
import java.util.Locale;

/** The two ways in which a query is run. */
public enum Mode {
  OFF,
  ON;

  private static final String SETTING = Setting.MODE.key();

  String label() {
    return "Evenkeel " + value();
  }

  /** Sets the mode and plans the query afresh, so that no run reuses another's plan or shuffle. */
  Measurement<Digest> run(EmbeddedSpark spark, Statement query) {
    spark.session().conf().set(SETTING, value());
    spark.session().sparkContext().setJobDescription(query.text());
    try {
      return spark.withProgress(
          label(), () -> Measurement.of(spark, () -> Digest.of(query.submit(spark.session()))));
    } catch (Exception e) { // Scala throws checked exceptions that Java cannot see.
      throw new UserError("with " + label(), e);
    } finally {
      spark.session().conf().unset(SETTING);
      spark.session().sparkContext().setJobDescription(null);
    }
  }

  private String value() {
    return name().toLowerCase(Locale.ROOT);
  }
}
