package io.evenkeel.cli;

import io.evenkeel.cli.session.EmbeddedSpark;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Gives the tests of one class a Spark. The commands start their own, so it cannot live longer. */
public abstract class SharedSpark {
  protected static EmbeddedSpark spark;

  @BeforeAll
  static void start() {
    spark = new EmbeddedSpark(Map.of("spark.sql.shuffle.partitions", "3"));
  }

  @AfterAll
  static void stop() {
    spark.close();
  }
}
