package io.evenkeel.cli.measure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class FiguresTest {
  @Test
  void replayStartsALateStragglerOnlyWhenASlotIsFree() {
    List<Task> tasks = new ArrayList<>(Collections.nCopies(Stage.SLOTS, new Task(0, 10, 5, 0, 3)));
    tasks.add(new Task(500, 600, 5, 0, 3));

    assertThat(Stage.of(7, tasks)).isEqualTo(new Stage(7, 33, 420, 10, 100, 110, 99, null));
  }

  @Test
  void loadCountsRowsReadAndProducedAgainstOneSlotsShare() {
    Stage stage = Stage.of(0, List.of(new Task(0, 1, 10, 70, 3), new Task(0, 1, 200, 40, 3)));

    assertThat(stage.load()).isEqualTo(24.0);
  }

  @Test
  void busyTimeCountsOverlapsOnceAndLeavesOutGaps() {
    List<Task> tasks =
        List.of(new Task(0, 50, 0, 0, 3), new Task(10, 20, 0, 0, 3), new Task(80, 90, 0, 0, 3));

    assertThat(Recorder.busyMillis(tasks)).isEqualTo(60);
  }
}
