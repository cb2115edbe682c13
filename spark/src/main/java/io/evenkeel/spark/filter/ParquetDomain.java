package io.evenkeel.spark.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The values of a column type that mean the same in every Parquet file that Spark can read as that
 * type. Spark converts a pushed value to each file's own type, which may be narrower than the
 * column's or use another calendar. Each method takes a Catalyst value, and returns the Java object
 * to push, or empty if there is no safe one.
 */
sealed interface ParquetDomain {
  Optional<Object> convertExactly(Object value);

  /** A safe value that is at most {@code value}. */
  Optional<Object> roundDown(Object value);

  /** A safe value that is at least {@code value}. */
  Optional<Object> roundUp(Object value);

  /**
   * Empty for TINYINT and SMALLINT, which Spark reads from any INT32 by truncation, so that a
   * file's statistics do not bound them; and for types that Spark does not push.
   */
  static Optional<ParquetDomain> forType(DataType type) {
    if (type.equals(DataTypes.IntegerType)) {
      return Optional.of(new Range<>(Integer.MIN_VALUE, Integer.MAX_VALUE, Integer.class::cast));
    } else if (type.equals(DataTypes.LongType)) {
      // For an INT32 file Spark ignores a bound that overflows. A list element that overflows is
      // truncated, which only adds a value to the list.
      return Optional.of(new Range<>(Long.MIN_VALUE, Long.MAX_VALUE, Long.class::cast));
    } else if (type.equals(DataTypes.DateType)) {
      return Optional.of(createDateRange());
    } else if (type.equals(DataTypes.TimestampType)) {
      return Optional.of(createTimestampRange());
    } else if (type instanceof DecimalType decimal) {
      return Optional.of(createDecimalRange(decimal.scale()));
    }
    return type.equals(DataTypes.StringType) ? Optional.of(new ValidUtf8()) : Optional.empty();
  }

  /**
   * Before 1582-10-15, two days of a file in the hybrid calendar can be read as the same date.
   * {@code java.sql.Date} is avoided, since it depends on the time zone of each JVM.
   */
  private static ParquetDomain createDateRange() {
    return new Range<>(
        LocalDate.of(1582, 10, 15), LocalDate.MAX, days -> LocalDate.ofEpochDay((Integer) days));
  }

  /**
   * Spark rebases a legacy file's timestamps up to about 1900, there by less than two days. For a
   * file in milliseconds it rounds a pushed value down, which keeps every match.
   */
  private static ParquetDomain createTimestampRange() {
    Function<Object, Instant> toInstant =
        micros ->
            Instant.ofEpochSecond(
                Math.floorDiv((Long) micros, 1_000_000L),
                Math.floorMod((Long) micros, 1_000_000L) * 1000);
    Instant lastRebased = toInstant.apply(RebaseDateTime.lastSwitchJulianTs());
    return new Range<>(lastRebased.plus(2, ChronoUnit.DAYS), Instant.MAX, toInstant);
  }

  /**
   * Spark pushes a decimal to any file of the same scale, and truncates it or throws if it does not
   * fit the file's bytes. The narrowest such file has a precision equal to the scale.
   */
  private static ParquetDomain createDecimalRange(int scale) {
    int byteCount = Decimal.minBytesForPrecision()[Math.max(1, scale)];
    BigInteger limit = BigInteger.ONE.shiftLeft(Byte.SIZE * byteCount - 1);
    return new Range<>(
        new BigDecimal(limit.negate(), scale),
        new BigDecimal(limit.subtract(BigInteger.ONE), scale),
        value -> ((Decimal) value).toJavaBigDecimal());
  }

  /** The values from {@code min} to {@code max}, inclusive. */
  record Range<T extends Comparable<? super T>>(T min, T max, Function<Object, T> toJava)
      implements ParquetDomain {
    @Override
    public Optional<Object> convertExactly(Object value) {
      T converted = toJava.apply(value);
      return converted.compareTo(min) < 0 || converted.compareTo(max) > 0
          ? Optional.empty()
          : Optional.of(converted);
    }

    @Override
    public Optional<Object> roundDown(Object value) {
      return toJava.apply(value).compareTo(max) > 0 ? Optional.of(max) : convertExactly(value);
    }

    @Override
    public Optional<Object> roundUp(Object value) {
      return toJava.apply(value).compareTo(min) < 0 ? Optional.of(min) : convertExactly(value);
    }
  }

  /** A Spark string may hold any bytes, but is pushed as a {@link String}, which cannot. */
  record ValidUtf8() implements ParquetDomain {
    @Override
    public Optional<Object> convertExactly(Object value) {
      String prefix = decodeValidPrefix(value);
      return prefix.getBytes(UTF_8).length == ((UTF8String) value).numBytes()
          ? Optional.of(prefix)
          : Optional.empty();
    }

    @Override
    public Optional<Object> roundDown(Object value) {
      return Optional.of(decodeValidPrefix(value));
    }

    @Override
    public Optional<Object> roundUp(Object value) {
      return convertExactly(value).or(() -> incrementPrefix(decodeValidPrefix(value)));
    }

    /** A string above all that start with {@code prefix}. UTF-8 sorts as its code points do. */
    private static Optional<Object> incrementPrefix(String prefix) {
      int[] codePoints = prefix.codePoints().toArray();
      for (int index = codePoints.length - 1; index >= 0; index--) {
        if (codePoints[index] < Character.MAX_CODE_POINT) {
          int next = codePoints[index] + 1;
          codePoints[index] = next == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : next;
          return Optional.of(new String(codePoints, 0, index + 1));
        }
      }
      return Optional.empty();
    }

    /** The decoder stops at the first malformed byte. */
    private static String decodeValidPrefix(Object value) {
      byte[] bytes = ((UTF8String) value).getBytes();
      CharBuffer prefix = CharBuffer.allocate(bytes.length);
      UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes), prefix, true);
      return prefix.flip().toString();
    }
  }
}
