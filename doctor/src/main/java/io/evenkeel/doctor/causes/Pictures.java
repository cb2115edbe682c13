package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Picture;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.history.Task;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.Series;
import io.evenkeel.doctor.run.Skew;
import io.evenkeel.doctor.run.StageRun;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Cuts a stage's tasks down to what a chart can show. */
final class Pictures {
  private static final int MAX_BARS = 200;
  private static final int MAX_SPANS = 300;

  private Pictures() {}

  static Picture of(JoinRun run, boolean marksTasks) {
    Optional<Skew> skew = Explosion.tasks(run).or(run::skew).filter(any -> marksTasks);
    IntPredicate isSlow = new NotTheJoin(run)::isSlow;
    IntPredicate isHot =
        skew.isPresent() ? skew.get()::isHot : task -> marksTasks && isSlow.test(task);
    Side side = skew.map(found -> JoinSkew.side(run, found)).orElse(run.largerSide());
    InputRun input = run.input(side);
    List<Picture.Sizes> sizes = new ArrayList<>();
    if (input.shuffle().isPresent()) {
      SparkSettings settings = run.settings();
      long factorBytes = settings.factorBytes(AqeChecks.medianBytes(input, isHot));
      sizes.add(
          new Picture.Sizes(
              "Shuffle bytes of the %s side, by task".formatted(Units.side(side)),
              Picture.Unit.BYTES,
              bars(run.stage(), input.bytes(), isHot),
              run.join().isEvenkeels()
                  ? List.of()
                  : List.of(
                      new Picture.Limit("AQE's threshold", settings.thresholdBytes()),
                      new Picture.Limit(
                          Units.number(settings.factor()) + " × median partition", factorBytes))));
    }
    boolean bytesShowIt =
        skew.map(found -> input.bytes().get(found.worst()) > Skew.FACTOR * input.bytes().typical())
                .orElse(true)
            && Explosion.tasks(run).isEmpty();
    if (sizes.isEmpty() || !bytesShowIt) {
      Series rows =
          run.input(Side.LEFT).rows().plus(run.input(Side.RIGHT).rows()).plus(run.output());
      sizes.add(
          new Picture.Sizes(
              "Rows read and produced, by task",
              Picture.Unit.ROWS,
              bars(run.stage(), rows, isHot),
              List.of()));
    }
    return new Picture(run.stage().size(), sizes, spans(run.stage(), isHot));
  }

  static Picture of(OperatorSkew found) {
    IntPredicate isHot = found.skew()::isHot;
    Picture.Sizes sizes =
        new Picture.Sizes(
            "Shuffle bytes, by task",
            Picture.Unit.BYTES,
            bars(found.stage(), found.input().bytes(), isHot),
            List.of());
    return new Picture(found.stage().size(), List.of(sizes), spans(found.stage(), isHot));
  }

  private static List<Picture.Bar> bars(StageRun stage, Series values, IntPredicate isHot) {
    int tasksPerBar = (stage.size() + MAX_BARS - 1) / MAX_BARS;
    List<Picture.Bar> bars = new ArrayList<>();
    for (int first = 0; first < stage.size(); first += tasksPerBar) {
      int start = first;
      int task =
          start
              + Series.of(Math.min(tasksPerBar, stage.size() - start), i -> values.get(start + i))
                  .largest();
      bars.add(
          new Picture.Bar(stage.tasks().get(task).partition(), values.get(task), isHot.test(task)));
    }
    return bars;
  }

  private static List<Picture.Span> spans(StageRun stage, IntPredicate isHot) {
    long start = stage.startTime();
    return IntStream.range(0, stage.size())
        .boxed()
        .sorted(Comparator.comparingLong(index -> -stage.tasks().get(index).millis()))
        .limit(MAX_SPANS)
        .map(index -> {
          Task task = stage.tasks().get(index);
          return new Picture.Span(
              task.partition(),
              task.launchTime() - start,
              task.millis(),
              isHot.test(index),
              task.state());
        })
        .sorted(Comparator.comparingLong(Picture.Span::startMillis))
        .toList();
  }
}
