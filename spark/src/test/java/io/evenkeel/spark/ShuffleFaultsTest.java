package io.evenkeel.spark;

import static io.evenkeel.testing.ShuffleFaults.Fault.IGNORE_OPEN_MAP_RANGE;
import static io.evenkeel.testing.ShuffleFaults.Fault.LOSE_MAP_OUTPUT;
import static io.evenkeel.testing.ShuffleFaults.Fault.REORDER_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.testing.Run;
import io.evenkeel.testing.ShuffleFaults;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import io.evenkeel.testing.UnreliableShuffleManager;
import java.util.List;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import scala.Tuple2;

/** The test shuffle manager injects the faults that other tests rely on. */
class ShuffleFaultsTest extends SqlTest {
  @Override
  protected SparkSession createSession() {
    return TestSpark.newSession(UnreliableShuffleManager.SETTINGS);
  }

  @BeforeEach
  void disableEvenkeel() {
    set("spark.evenkeel.mode", "off");
  }

  @Test
  void reordersOneBlockDifferentlyOnEachRead() {
    Dataset<Row> query = spark.sql("SELECT /*+ REPARTITION(2, id) */ id FROM range(0, 50, 1, 1)");
    List<String> expected = Run.rowsOf(query);
    ShuffleFaults faults = new ShuffleFaults(1, REORDER_RECORDS);
    List<String> firstRead = faults.injectDuring(() -> Run.rowsOf(query));
    List<String> secondRead = faults.injectDuring(() -> Run.rowsOf(query));

    assertThat(List.of(expected, firstRead, secondRead))
        .doesNotHaveDuplicates()
        .allSatisfy(rows -> assertThat(rows).containsExactlyInAnyOrderElementsOf(expected));
    assertThat(new ShuffleFaults(1, REORDER_RECORDS).injectDuring(() -> Run.rowsOf(query)))
        .isEqualTo(firstRead);
    assertThat(Run.rowsOf(query)).isEqualTo(expected);
  }

  @Test
  void readsAnOpenMapRangeAsTheWholePartition() {
    JavaPairRDD<Long, Long> shuffled =
        spark.range(0, 40, 1, 4).javaRDD().mapToPair(id -> new Tuple2<>(id, id)).sortByKey(true, 1);
    shuffled.count();
    ShuffleHandle handle =
        ((ShuffleDependency<?, ?, ?>) shuffled.rdd().dependencies().apply(0)).shuffleHandle();
    ShuffleFaults faults = new ShuffleFaults(1, IGNORE_OPEN_MAP_RANGE);

    assertThat(countRecords(handle, 3, Integer.MAX_VALUE)).isEqualTo(10);
    assertThat(faults.injectDuring(() -> countRecords(handle, 3, 4))).isEqualTo(10);
    assertThat(faults.injectDuring(() -> countRecords(handle, 3, Integer.MAX_VALUE))).isEqualTo(40);
  }

  @Test
  void rerunsMapTasksAfterAReduceTaskHasFinished() {
    ShuffleFaults faults = new ShuffleFaults(1, LOSE_MAP_OUTPUT);
    Run run =
        faults.injectDuring(
            () -> Run.of(spark.sql("SELECT /*+ REPARTITION(6, id) */ id FROM range(0, 90, 1, 2)")));

    assertThat(run.rows()).hasSize(90).doesNotHaveDuplicates();
    assertThat(faults.getCount(LOSE_MAP_OUTPUT)).isOne();
    assertThat(run.tasks())
        .filteredOn(task -> task.taskInfo().successful())
        .extracting(SparkListenerTaskEnd::taskType)
        .containsSubsequence("ShuffleMapTask", "ResultTask", "ShuffleMapTask", "ResultTask");
  }

  private int countRecords(ShuffleHandle handle, int startMapIndex, int endMapIndex) {
    return spark
        .range(0, 1, 1, 1)
        .javaRDD()
        .map(id -> {
          TaskContext task = TaskContext.get();
          return SparkEnv.get()
              .shuffleManager()
              .getReader(
                  handle,
                  startMapIndex,
                  endMapIndex,
                  0,
                  1,
                  task,
                  task.taskMetrics().createTempShuffleReadMetrics())
              .read()
              .size();
        })
        .first();
  }
}
