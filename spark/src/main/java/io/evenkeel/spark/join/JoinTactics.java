package io.evenkeel.spark.join;

import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import java.io.Serializable;

/** The settings that a join's tasks need, as they were when it was planned. */
public record JoinTactics(boolean searchesRanges, long maxTableBytes) implements Serializable {
  public static JoinTactics of(Settings settings) {
    return new JoinTactics(settings.get(Setting.RANGE_JOIN), settings.get(Setting.MAX_TABLE_BYTES));
  }
}
