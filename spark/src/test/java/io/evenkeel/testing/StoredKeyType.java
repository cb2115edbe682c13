package io.evenkeel.testing;

import java.util.Locale;

/**
 * A key column of the stored tables. Each maps a key number n, from 0 to {@link #MAX_NUMBER}, to a
 * different value, in about the same order, so a table that is sorted by n is clustered by every
 * key. The first and last numbers give the type's extremes. The numbers near {@link #CENTER} give
 * values that also fit the narrower type of an old file.
 *
 * <p>In the templates, d is n minus {@link #CENTER}, and is_narrow tells whether d is that small.
 */
enum StoredKeyType {
  SMALLINT(Domain.TINYINT, "SMALLINT", "TINYINT", "-32768", "32767", "IF(is_narrow, d, d * 32)"),
  /**
   * Not in the domain of c0: Spark would infer that c0's arithmetic applies to it, and overflow.
   */
  INT(Domain.BIGINT, "INT", "SMALLINT", "-2147483648", "2147483647", "IF(is_narrow, d, d * 65537)"),
  BIGINT(
      Domain.BIGINT,
      "BIGINT",
      "INT",
      "-9223372036854775808",
      "9223372036854775807",
      "IF(is_narrow, d, d * 4294967297)"),
  DECIMAL(
      Domain.DECIMAL,
      "DECIMAL(18, 2)",
      "DECIMAL(9, 2)",
      "-9999999999999999.99",
      "9999999999999999.99",
      "IF(is_narrow, d * 0.25, d * 30000000.01)"),
  WIDE_DECIMAL(
      Domain.WIDE_DECIMAL,
      "DECIMAL(38, 4)",
      "DECIMAL(12, 2)",
      "-9999999999999999999999999999999999.9999",
      "9999999999999999999999999999999999.9999",
      "IF(is_narrow, d * 0.25, d * 92233720368547758.0801)"),
  DOUBLE(
      Domain.DOUBLE,
      "DOUBLE",
      "FLOAT",
      "'-inf'",
      "'NaN'",
      "CASE WHEN d = 1 THEN -0.0D WHEN is_narrow THEN d / 4D ELSE d * 1e300D END"),
  /** Around year 1, the days that the Gregorian reform skipped, and 1970. */
  DATE(
      Domain.DATE,
      "DATE",
      "DATE",
      "date_from_unix_date(-2147483648)",
      "date_from_unix_date(2147483647)",
      "date_from_unix_date(#day)"),
  TIMESTAMP(
      Domain.TIMESTAMP,
      "TIMESTAMP",
      "TIMESTAMP",
      "timestamp_micros(-9223372036854775808)",
      "timestamp_micros(9223372036854775807)",
      "timestamp_micros(#day * 86400000000 + IF(is_narrow, 1000, 1) * n)"),
  TIMESTAMP_NTZ(
      Domain.TIMESTAMP,
      "TIMESTAMP_NTZ",
      "DATE",
      "'-290307-01-01 00:00:00'",
      "'+294246-12-31 23:59:59.999999'",
      "CAST(date_from_unix_date(#day) AS TIMESTAMP_NTZ) + make_dt_interval(0, 0, 0, IF(is_narrow, 0, n * 0.000001))"),
  /** With Latin-1 bytes, cut sequences and surrogates, none of which is valid UTF-8. */
  STRING(
      Domain.STRING,
      "STRING",
      "STRING",
      "''",
      "X'FFFF'",
      """
      concat(
        CAST(CASE WHEN n < 300 THEN X'41' WHEN d < -120 THEN X'42E282' WHEN is_narrow THEN X'4DFC'
          WHEN n < 1500 THEN X'EDA080' ELSE X'F09F9880' END AS STRING),
        lpad(string(n), 4, '0'), IF(n = 1700, repeat('x', 300), ''))\
      """),
  BINARY(Domain.BINARY, "BINARY", "BINARY", "X''", "X'FFFFFF'", "unhex(lpad(hex(n * 32), 4, '0'))");

  static final int MAX_NUMBER = 1999;
  static final int CENTER = 1000;
  static final int YEAR_ONE_NUMBER = 300;

  /** The columns that the templates read, from a column n. */
  static final String TEMPLATE_INPUTS =
      "n - %1$s AS d, abs(n - %1$s) <= 120 AS is_narrow".formatted(CENTER);

  /** Days since 1970: 0001-01-01 at {@link #YEAR_ONE_NUMBER}, and 1582-10-10 at {@link #CENTER}. */
  private static final String EPOCH_DAY =
      "(CASE WHEN n < 600 THEN n - %s - 719162 WHEN n < 1400 THEN d - 141432 ELSE n - 1700 END)"
          .formatted(YEAR_ONE_NUMBER);

  private final Domain domain;
  private final String sqlType;
  private final String narrowSqlType;
  private final String minimum;
  private final String maximum;
  private final String template;

  StoredKeyType(
      Domain domain,
      String sqlType,
      String narrowSqlType,
      String minimum,
      String maximum,
      String template) {
    this.domain = domain;
    this.sqlType = sqlType;
    this.narrowSqlType = narrowSqlType;
    this.minimum = minimum;
    this.maximum = maximum;
    this.template = template;
  }

  Domain getDomain() {
    return domain;
  }

  String getColumnName() {
    return name().toLowerCase(Locale.ROOT) + "_key";
  }

  String createValueSql() {
    return "CASE n WHEN 0 THEN CAST(%2$s AS %1$s) WHEN %5$s THEN CAST(%3$s AS %1$s) ELSE CAST(%4$s AS %1$s) END"
        .formatted(sqlType, minimum, maximum, template.replace("#day", EPOCH_DAY), MAX_NUMBER);
  }

  /** The column in the type of an old file, if this Spark version can widen that when it reads. */
  String createNarrowColumnSql() {
    boolean canWiden = TestSpark.isAtLeast("4.0") || this == SMALLINT || this == INT;
    return "CAST(%1$s AS %2$s) AS %1$s"
        .formatted(getColumnName(), canWiden ? narrowSqlType : sqlType);
  }
}
