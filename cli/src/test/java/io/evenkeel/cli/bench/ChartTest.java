package io.evenkeel.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ChartTest {
  @Test
  void aGainGoesRightOfOneAndALossLeft() {
    String svg =
        Chart.of(
            Map.of(
                "query",
                Map.of(Speedup.WALL_OVER_FASTER_SPARK, 4.0, Speedup.WALL_OVER_BEST_PEER, 0.5)));

    assertThat(svg)
        .contains(
            "<rect x='190' y='70' width='100'",
            "<rect x='140' y='81' width='50'",
            ">4.00x<",
            ">0.50x<");
  }
}
