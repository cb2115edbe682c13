package io.evenkeel.testing;

import java.util.List;
import java.util.stream.Stream;

/** A SQL type, and how to make one of its values from a small whole number. */
enum Domain {
  INT("CAST(# AS INT)"),
  BIGINT("# * 100000000003"),
  TINYINT("CAST(# % 100 AS TINYINT)"),
  DECIMAL("CAST(# / 8 AS DECIMAL(12, 3))"),
  WIDE_DECIMAL("CAST(# * 100000000000000000000BD AS DECIMAL(32, 2))"),
  DOUBLE("CASE # WHEN 3 THEN double('NaN') WHEN 4 THEN -0.0D WHEN 5 THEN # - 5D ELSE # / 4D END"),
  STRING("IF(# = 2, '', concat('é', #))"),
  LONG_STRING("concat('a prefix of more than three words ', #)"),
  COLLATED("collate(concat(IF(id % 2 = 0, 'k', 'K'), #), 'UTF8_LCASE')"),
  BINARY("CAST(concat('', #) AS BINARY)"),
  DATE("date_from_unix_date(CAST(# AS INT))"),
  TIMESTAMP("timestamp_seconds(# * 3600)"),
  INTERVAL("make_dt_interval(CAST(# AS INT))"),
  STRUCT("named_struct('a', # div 3, 'b', concat('', nullif(# % 3, 0)))"),
  ARRAY("array(# div 2, nullif(# % 2, 0))"),

  /** Tells the rows of one stored table apart. No other table has it, so it is never a join key. */
  ROW_ID("id");

  private final String template;

  Domain(String template) {
    this.template = template;
  }

  /** Those that this line of Spark has. */
  static List<Domain> available() {
    return Stream.of(values())
        .filter(domain -> domain != ROW_ID)
        .filter(domain -> domain != COLLATED || TestSpark.isAtLeast("4.0"))
        .toList();
  }

  /** NULL for NULL. It may also read a column {@code id}. */
  String from(String number) {
    return "IF(%s IS NULL, NULL, %s)".formatted(number, template.replace("#", number));
  }

  /** If not, Spark leaves open which form stands for a group or is the greatest. */
  boolean hasOneFormPerValue() {
    return this != DOUBLE && this != COLLATED;
  }
}
