package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Gain;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.SimpleFixes;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.history.Task;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.Series;
import io.evenkeel.doctor.run.Skew;
import io.evenkeel.doctor.run.StageRun;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A join stage whose slow tasks have no more to do than the others. */
final class NotTheJoin {
  private static final int SLOW_FACTOR = 3;

  /** Compiling code and fetching a broadcast can hold any task up for less than this. */
  private static final long LEAST_DELAY_MILLIS = 2000;

  /** A new executor also fetches jars, loads classes and interprets Spark's own code. */
  private static final long COLD_EXECUTOR_DELAY_MILLIS = 10_000;

  private static final double HIGH_GC_SHARE = 0.3;

  private final JoinRun run;
  private final StageRun stage;
  private final Series millis;
  private final Series expected;

  NotTheJoin(JoinRun run) {
    this.run = run;
    stage = run.stage();
    millis = stage.millis();
    Series rows = stage.series(task -> task.usage().rowsRead()).plus(run.output());
    double typicalRows = (double) Math.max(1, rows.typical());
    double typicalMillis = (double) millis.typical();
    expected =
        Series.of(
            stage.size(),
            task -> (long) (typicalMillis * Math.max(1, (double) rows.get(task) / typicalRows)));
  }

  Optional<Finding> find() {
    if (stage.tasks().stream().noneMatch(Task::succeeded)) {
      return withoutResults();
    }
    List<Task> slow =
        IntStream.range(0, stage.size()).filter(this::isSlow).mapToObj(stage.tasks()::get).toList();
    if (slow.isEmpty()) {
      return unevenInput().or(() -> collecting(stage.tasks(), stage.ownMillis()));
    }
    long lost =
        stage.ownMillis()
            - stage.replay(
                Series.of(stage.size(), task -> (isSlow(task) ? expected : millis).get(task)),
                task -> 1);
    return collecting(slow, lost)
        .or(() -> slowPlace(slow, lost, "host", task -> task.executor().host()))
        .or(() -> slowPlace(slow, lost, "executor", task -> task.executor().id()))
        .or(() -> isWarmUp(slow) ? Optional.empty() : Optional.of(unexplained(slow, lost)));
  }

  boolean isSlow(int task) {
    long minDelayMillis =
        stage.tasks().get(task).isExecutorCold() ? COLD_EXECUTOR_DELAY_MILLIS : LEAST_DELAY_MILLIS;
    return stage.size() > 2
        && millis.get(task) > SLOW_FACTOR * expected.get(task)
        && millis.get(task) - expected.get(task) >= minDelayMillis;
  }

  private Optional<Finding> collecting(List<Task> tasks, long wallMillis) {
    long gc = tasks.stream().mapToLong(task -> task.usage().gcMillis()).sum();
    long all = tasks.stream().mapToLong(Task::millis).sum();
    double share = Math.min(1, (double) gc / (double) Math.max(1, all));
    if (share < HIGH_GC_SHARE || gc < LEAST_DELAY_MILLIS) {
      return Optional.empty();
    }
    double lost = share * (double) wallMillis;
    String evidence =
        "Garbage collection takes %s of the time of %s."
            .formatted(
                Units.percent(share),
                tasks.size() == stage.size()
                    ? "the stage's tasks"
                    : Units.count(tasks.size(), "slow task", "slow tasks"));
    Fix fix = Fix.advice("Give each executor more memory or fewer cores, or cache less.");
    return Optional.of(
        Finding.of(Cause.GARBAGE_COLLECTION, (long) lost, evidence, List.of(fix.saving(lost)))
            .with("gcMillis", gc));
  }

  /** One slow task proves nothing about its host, unless most others there are slow as well. */
  private Optional<Finding> slowPlace(
      List<Task> slow, long lost, String kind, Function<Task, String> placeOf) {
    String place = placeOf.apply(slow.get(0));
    long there = stage.tasks().stream().map(placeOf).filter(place::equals).count();
    if (slow.size() < 2
        || there == stage.size()
        || there > 2L * slow.size()
        || !slow.stream().map(placeOf).allMatch(place::equals)) {
      return Optional.empty();
    }
    String evidence =
        "All %s slow tasks ran on %s %s, with no more rows than the others. The slowest took %s, against %s for a typical task."
            .formatted(
                slow.size(),
                kind,
                place,
                Units.duration(millis.max()),
                Units.duration(millis.typical()));
    Fix fix =
        new Fix(
            Fix.Kind.ADVICE,
            "Check that %s. Until then, launch with --conf spark.speculation=true, so that slow tasks are run again elsewhere."
                .formatted(kind),
            "",
            "",
            Gain.around((double) lost));
    return Optional.of(Finding.of(Cause.SLOW_HOST, lost, evidence, List.of(fix)));
  }

  /** The first task in each slot loads classes and runs code that is not compiled yet. */
  private boolean isWarmUp(List<Task> slow) {
    long firstEnd =
        stage.tasks().stream().mapToLong(task -> task.launchTime() + task.millis()).min().orElse(0);
    return slow.size() > 1
        && 2 * slow.size() >= stage.slots()
        && slow.stream().allMatch(task -> task.succeeded() && task.launchTime() < firstEnd);
  }

  private Finding unexplained(List<Task> slow, long lost) {
    Task worst = Collections.max(slow, Comparator.comparingLong(Task::millis));
    String times =
        "One task %s %s, against %s for a typical one."
            .formatted(
                worst.succeeded() ? "took" : "had not finished after",
                Units.duration(worst.millis()),
                Units.duration(millis.typical()));
    String why;
    if (!worst.succeeded()) {
      why =
          "It does not seem to read more, and a log has a task's output only once it ends. A key that repeats on both sides would look like this.";
    } else if (2 * worst.usage().fetchWaitMillis() > worst.millis()) {
      why =
          "It waited %s for shuffle blocks, and the log does not say from where."
              .formatted(Units.duration(worst.usage().fetchWaitMillis()));
    } else {
      why =
          "Its rows, its host and garbage collection do not explain that. A costly function or condition on some rows might.";
    }
    return cannotTell(lost, times + " " + why);
  }

  /** Healthy tasks also take a while to end, so a running stage counts only if it idles slots. */
  private Optional<Finding> withoutResults() {
    boolean stopped = stage.tasks().stream().noneMatch(task -> task.state() == Task.State.RUNNING);
    if (millis.max() < LEAST_DELAY_MILLIS
        || !(stopped || 2L * stage.taskCount() <= stage.slots())) {
      return Optional.empty();
    }
    return Optional.of(
        cannotTell(
            millis.max(),
            "No task of this join finished in %s, and a log has a task's rows only once it ends."
                .formatted(Units.duration(millis.max()))));
  }

  private Finding cannotTell(long lost, String evidence) {
    Side side = run.largerSide();
    Fix fix =
        SimpleFixes.withFrequentKeys(
            "Take a thread dump of the slow task from the Spark UI's Executors tab, and look at the keys.",
            run.join().input(side),
            run.join().keys(side));
    return Finding.of(Cause.CANNOT_TELL, lost, evidence, List.of(fix));
  }

  private Optional<Finding> unevenInput() {
    Series bytes = stage.series(task -> task.usage().bytesRead());
    boolean readsFiles =
        Stream.of(Side.values()).allMatch(side -> run.input(side).shuffle().isEmpty());
    long ordinary = Math.max(SLOW_FACTOR * bytes.typical(), 256 * SparkSettings.MB);
    return Skew.of(stage, task -> readsFiles && bytes.get(task) > ordinary, bytes)
        .map(skew ->
            Finding.of(
                Cause.UNEVEN_INPUT,
                skew.lostMillis(),
                "One task reads %s of files, where Spark cuts files into 128 MB by default. %s"
                    .formatted(Units.bytes(bytes.get(skew.worst())), skew.describeWait()),
                List.of(
                    Fix.advice(
                            "Rewrite the input so that it can be cut: no gzip, and smaller row groups.")
                        .saving((double) skew.lostMillis()))));
  }
}
