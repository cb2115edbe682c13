package io.evenkeel.cli.bench;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A rival's time divided by Evenkeel's. The rival is chosen anew for each query and figure. */
enum Speedup {
  WALL_OVER_FASTER_SPARK("wallOverFasterSpark"),
  REPLAY_OVER_FASTER_SPARK("replayOverFasterSpark"),
  WALL_OVER_BEST_PEER("wallOverBestPeer"),
  REPLAY_OVER_BEST_PEER("replayOverBestPeer");

  @JsonValue final String key;

  Speedup(String key) {
    this.key = key;
  }

  /** The speedups for which {@code value} has one. */
  static Map<Speedup, Double> each(Function<Speedup, Optional<Double>> value) {
    Map<Speedup, Double> all = new EnumMap<>(Speedup.class);
    for (Speedup speedup : values()) {
      value.apply(speedup).ifPresent(ratio -> all.put(speedup, ratio));
    }
    return all;
  }

  /** Empty unless Evenkeel and at least one rival finished. */
  Optional<Double> of(Map<Engine, Outcome> outcomes) {
    Optional<Double> ours = Optional.ofNullable(outcomes.get(Engine.EVENKEEL)).map(this::figure);
    Optional<Double> theirs =
        outcomes.entrySet().stream()
            .filter(entry -> isRival(entry.getKey()))
            .map(entry -> figure(entry.getValue()))
            .filter(Objects::nonNull)
            .min(Double::compare);
    return ours.flatMap(our -> theirs.map(their -> their / our));
  }

  /** Over the queries that have this speedup. */
  Optional<Double> geometricMean(List<QueryResult> results) {
    return results.stream()
        .flatMap(result -> of(result.engines()).stream())
        .mapToDouble(Math::log)
        .average()
        .stream()
        .mapToObj(Math::exp)
        .findFirst();
  }

  private @Nullable Double figure(Outcome outcome) {
    return switch (this) {
      case WALL_OVER_FASTER_SPARK, WALL_OVER_BEST_PEER -> outcome.wallMillis();
      case REPLAY_OVER_FASTER_SPARK, REPLAY_OVER_BEST_PEER -> outcome.replayMillis();
    };
  }

  private boolean isRival(Engine engine) {
    return switch (this) {
      case WALL_OVER_FASTER_SPARK, REPLAY_OVER_FASTER_SPARK ->
          engine == Engine.STOCK || engine == Engine.TUNED;
      case WALL_OVER_BEST_PEER, REPLAY_OVER_BEST_PEER ->
          engine != Engine.EVENKEEL && engine != Engine.BROADCAST;
    };
  }
}
