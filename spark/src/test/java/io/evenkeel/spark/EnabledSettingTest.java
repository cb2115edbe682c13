package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import org.junit.jupiter.api.Test;

class EnabledSettingTest extends SqlTest {
  private static final String JOIN =
      "SELECT * FROM range(0, 100, 1, 2) l JOIN range(0, 100, 1, 2) r ON l.id = r.id + 1";

  @Test
  void falseGivesSparksPlanAlthoughTheModeIsOn() {
    set("spark.evenkeel.mode", "on");
    spark.sql("SET spark.evenkeel.enabled=false");
    Run run = sameAsStock(JOIN);
    assertThat(run.plan().toString()).contains("SortMergeJoin").doesNotContain("Evenkeel");
    assertThat(run.events()).isEmpty();

    spark.sql("SET spark.evenkeel.enabled=true");
    sameAsStock(JOIN).ranOnOurJoin();
  }
}
