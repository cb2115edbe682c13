package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.testing.ProgramComparison;
import io.evenkeel.testing.StoredTables;
import io.evenkeel.testing.TestSpark;
import io.evenkeel.testing.UnreliableShuffleManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Random programs of SQL and DataFrame steps over stored tables. {@code -DrandomPrograms=N} runs N
 * seeds, beginning with {@code -DfirstSeed=N}. A seed gives the same program in any range.
 */
@Tag("slow")
class RandomProgramTest {
  private static final int DEFAULT_PROGRAM_COUNT = 60;
  private static final int PROGRAM_COUNT =
      Integer.getInteger("randomPrograms", DEFAULT_PROGRAM_COUNT);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 0);
  private static final int PROGRAMS_PER_TABLE_SET = 100;

  /** About half of the percentage of programs that reach each. 0 still requires one program. */
  private static final Map<String, Integer> MIN_PERCENTAGES =
      Map.ofEntries(
          Map.entry("HASH_JOIN", 5),
          Map.entry("SKEW_SPLIT", 15),
          Map.entry("KEY_FILTER", 20),
          Map.entry(ProgramComparison.SCAN_PRUNED, 8),
          Map.entry("MEASURED_BROADCAST", 5),
          Map.entry("PARTITIONS_CHOSEN", 12),
          Map.entry("AGGREGATED_EARLY", 2),
          Map.entry("DEDUPLICATED", 2),
          Map.entry("RANGE_JOIN", 4),
          Map.entry("OR_JOIN", 2),
          Map.entry("NOT_IN_JOIN", 0),
          Map.entry("WINDOW", 4),
          Map.entry("WINDOW_CUT", 4),
          Map.entry("REORDER_RECORDS", 15),
          Map.entry("LOSE_MAP_OUTPUT", 3));

  private final Map<String, Integer> programCounts = new TreeMap<>();
  private final List<Integer> failedSeeds = new ArrayList<>();

  @Test
  void giveSparksResults() {
    SparkSession session = createSession();
    int endSeed = FIRST_SEED + PROGRAM_COUNT;
    for (int seed = FIRST_SEED; seed < endSeed; ) {
      int tableSeed = seed / PROGRAMS_PER_TABLE_SET;
      try (StoredTables tables = new StoredTables(session, tableSeed)) {
        for (; seed < endSeed && seed / PROGRAMS_PER_TABLE_SET == tableSeed; seed++) {
          compareProgram(new ProgramComparison(session, tables, seed), seed);
        }
      }
      System.out.printf(
          "Ran %s of %s random programs; failed seeds: %s%n",
          seed - FIRST_SEED, PROGRAM_COUNT, failedSeeds);
    }
    System.out.println("Random programs by reason and feature: " + programCounts);

    assertThat(failedSeeds).as("failed seeds, whose programs are in the test's output").isEmpty();
    // A few programs, as when one seed is reproduced, cannot reach everything.
    if (PROGRAM_COUNT >= DEFAULT_PROGRAM_COUNT) {
      assertThat(MIN_PERCENTAGES)
          .allSatisfy((name, percentage) ->
              assertThat(programCounts.getOrDefault(name, 0))
                  .as("programs that reached %s", name)
                  .isGreaterThanOrEqualTo(Math.max(1, PROGRAM_COUNT * percentage / 100)));
    }
  }

  private void compareProgram(ProgramComparison comparison, int seed) {
    try {
      comparison.assertSameResult().forEach(name -> programCounts.merge(name, 1, Integer::sum));
    } catch (Exception | AssertionError e) {
      failedSeeds.add(seed);
      // Maven would show a failure only at the end of the run, which may be an hour away.
      System.out.printf("Random program %s failed:%n%s%n", seed, comparison);
      e.printStackTrace(System.out);
    }
  }

  private static SparkSession createSession() {
    Map<String, String> settings = new HashMap<>(UnreliableShuffleManager.SETTINGS);
    // The status store would otherwise hold the plans and tasks of a thousand queries.
    settings.put("spark.sql.ui.retainedExecutions", "10");
    settings.put("spark.ui.retainedJobs", "50");
    settings.put("spark.ui.retainedStages", "50");
    settings.put("spark.sql.ui.explainMode", "simple");
    // Otherwise each of Spark's map tasks opens a file for each of 200 default partitions.
    settings.put("spark.shuffle.sort.bypassMergeThreshold", "8");
    settings.put("spark.broadcast.compress", "false");
    SparkSession session = TestSpark.newSession(settings);
    removeHadoopDefaults(session.sparkContext().hadoopConfiguration());
    return session;
  }

  /** Each scan copies and broadcasts the configuration, and gzips every property on its own. */
  private static void removeHadoopDefaults(Configuration configuration) {
    // Loading this class adds default resources, which would reload every property.
    var unused = new JobConf();
    configuration.getPropsWithPrefix("").keySet().stream()
        .filter(key -> !key.equals("hadoop.tmp.dir"))
        .filter(key -> configuration.getPropertySources(key)[0].endsWith("-default.xml"))
        .forEach(configuration::unset);
  }
}
