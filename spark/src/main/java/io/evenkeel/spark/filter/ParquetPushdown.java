package io.evenkeel.spark.filter;

import io.evenkeel.spark.interop.Expressions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/**
 * Builds the filters by which a Parquet reader skips row groups and pages.
 *
 * <p>They are only translated to data source filters, never evaluated. Their columns and literals
 * have an object type, so that Spark passes on the Java objects of {@link ParquetDomain} unchanged.
 */
final class ParquetPushdown {
  private static final DataType JAVA_OBJECT = new ObjectType(Object.class);

  /** Logs each predicate at the level INFO. */
  private static final String PREDICATE_LOGGER = "org.apache.parquet.filter2.compat.FilterCompat";

  private static final String LOG4J_BINDING = "org.apache.logging.slf4j.Log4jLoggerFactory";
  private static final String DELTA_FORMAT = "org.apache.spark.sql.delta.DeltaParquetFileFormat";

  /** Spark turns a list within its IN threshold into nested ORs, which are visited recursively. */
  private static final int MAX_OR_DEPTH = 64;

  private ParquetPushdown() {}

  /**
   * Whether the scan's reader is known to log no filter, and to find a column by the name that a
   * filter uses. ORC's reader logs its filters, and an unknown subclass of Parquet's may.
   */
  static boolean isSupportedBy(FileSourceScanExec scan) {
    FileFormat format = scan.relation().fileFormat();
    boolean readsByFieldId =
        scan.conf().parquetFieldIdReadEnabled() && ParquetUtils.hasFieldIds(scan.requiredSchema());
    return (format.getClass() == ParquetFileFormat.class || isDeltaWithoutColumnMapping(format))
        && !readsByFieldId
        && LoggerFactory.getILoggerFactory().getClass().getName().equals(LOG4J_BINDING);
  }

  /** Must run in a task before it opens a file. */
  static void suppressPredicateLogging() {
    if (LoggerFactory.getLogger(PREDICATE_LOGGER).isInfoEnabled()) {
      Configurator.setLevel(PREDICATE_LOGGER, Level.WARN);
    }
  }

  /** Filters on {@code column} that every one of {@code keys} passes, in every file. */
  static List<Expression> createFilters(Expression column, ValueSummary.Values keys, SQLConf conf) {
    ParquetDomain domain = ParquetDomain.forType(column.dataType()).orElse(null);
    Expression reference = createReference(column, JAVA_OBJECT).orElse(null);
    if (domain == null || reference == null) {
      return List.of();
    }
    Set<Object> distinct = keys.distinct().orElse(Set.of());
    List<Object> converted =
        distinct.stream().flatMap(key -> domain.convertExactly(key).stream()).toList();
    if (converted.size() == distinct.size() && canPushList(converted.size(), conf)) {
      return List.of(Expressions.isAmong(reference, converted));
    }
    List<Expression> bounds = new ArrayList<>();
    domain
        .roundDown(keys.min())
        .ifPresent(
            min -> bounds.add(new GreaterThanOrEqual(reference, new Literal(min, JAVA_OBJECT))));
    domain
        .roundUp(keys.max())
        .ifPresent(
            max -> bounds.add(new LessThanOrEqual(reference, new Literal(max, JAVA_OBJECT))));
    return List.copyOf(bounds);
  }

  private static boolean canPushList(int size, SQLConf conf) {
    int threshold = conf.parquetFilterPushDownInFilterThreshold();
    return size > 0 && threshold > 0 && (size > threshold || size <= MAX_OR_DEPTH);
  }

  /** A column or nested field with the same path and the given type; empty for anything else. */
  private static Optional<Expression> createReference(Expression column, DataType type) {
    if (column instanceof GetStructField field) {
      String name = field.childSchema().fields()[field.ordinal()].name();
      return createReference(field.child(), new StructType().add(name, type))
          .map(struct -> Expressions.field(struct, 0));
    }
    return column instanceof Attribute attribute
        ? Optional.of(Expressions.column(attribute.name(), type, true))
        : Optional.empty();
  }

  /** With column mapping, Delta renames a filter's columns, and logs a filter where that fails. */
  private static boolean isDeltaWithoutColumnMapping(FileFormat format) {
    if (!format.getClass().getName().equals(DELTA_FORMAT)) {
      return false;
    }
    try {
      Object mode = format.getClass().getMethod("columnMappingMode").invoke(format);
      return "none".equals(mode.getClass().getMethod("name").invoke(mode));
    } catch (ReflectiveOperationException unknownDeltaVersion) {
      return false;
    }
  }
}
