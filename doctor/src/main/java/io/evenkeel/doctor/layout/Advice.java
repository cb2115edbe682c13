package io.evenkeel.doctor.layout;

import java.util.List;
import java.util.Map;

/**
 * One change of layout. It holds no key value and no literal of a filter.
 *
 * @param tables those that it changes
 * @param savedMillis an estimate, over all the queries in the logs
 */
public record Advice(
    Kind kind,
    String summary,
    List<String> tables,
    long savedMillis,
    String evidence,
    List<String> warnings,
    Steps steps) {

  public enum Kind {
    BUCKET,
    STORAGE_PARTITION,
    CLUSTER,
    STATISTICS
  }

  /**
   * How to carry it out.
   *
   * @param statements SQL to run once
   * @param commands shell commands that write checked copies, in place of the statements
   * @param settings for the job from then on
   * @param copies for each table that the statements do not change in place, what to read instead
   */
  public record Steps(
      List<String> statements,
      List<String> commands,
      Map<String, String> settings,
      Map<String, String> copies) {}
}
