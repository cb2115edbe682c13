package io.evenkeel.trials;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** The ways in which a query is run. {@code -Dsetups=A,B} chooses among them. */
enum Setup {
  DEFAULT(10 << 20, 50_000, 1 << 30),
  NO_BROADCASTS(-1, 50_000, 1 << 30),
  FORCED(-1, 1, 1);

  private final int broadcastBytes;
  private final int minPieceRows;
  private final int maxTableBytes;

  Setup(int broadcastBytes, int minPieceRows, int maxTableBytes) {
    this.broadcastBytes = broadcastBytes;
    this.minPieceRows = minPieceRows;
    this.maxTableBytes = maxTableBytes;
  }

  static List<Setup> chosen() {
    String names = System.getProperty("setups");
    return names == null
        ? List.of(values())
        : Arrays.stream(names.split(",", -1)).map(Setup::valueOf).toList();
  }

  /**
   * @param smallestTable in bytes; large inputs would spill block by block for hours below that
   */
  void applyTo(SparkSession session, int smallestTable) {
    session.conf().set("spark.sql.autoBroadcastJoinThreshold", broadcastBytes);
    session.conf().set("spark.evenkeel.testing.minPieceRows", minPieceRows);
    session
        .conf()
        .set("spark.evenkeel.testing.maxTableBytes", Math.max(smallestTable, maxTableBytes));
  }
}
