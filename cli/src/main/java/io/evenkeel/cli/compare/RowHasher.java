package io.evenkeel.cli.compare;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.types.PhysicalDataType;
import org.apache.spark.sql.catalyst.types.PhysicalIntegerType;
import org.apache.spark.sql.catalyst.types.PhysicalLongType;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.GeographyVal;
import org.apache.spark.unsafe.types.GeometryVal;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/**
 * A 64-bit hash of a row's values.
 *
 * <p>Spark's own hash functions would not do. They refuse maps and variants, and skip NULLs, so
 * that {@code (1, NULL)} and {@code (NULL, 1)} collide.
 */
final class RowHasher {
  /** Whether the values of floats and doubles count. Whether they are NULL always does. */
  enum Floats {
    HASHED,
    IGNORED
  }

  /** Folds one value into {@code hash}. */
  private interface Step {
    long apply(SpecializedGetters values, int index, long hash);
  }

  private static final long NULL = 0x5bd1e9955bd1e995L;

  private final Floats floats;
  private final Step[] columns;

  RowHasher(StructType schema, Floats floats) {
    this.floats = floats;
    columns = new Step[schema.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = nullable(schema.apply(i).dataType());
    }
  }

  long hash(InternalRow row) {
    long hash = 0;
    for (int i = 0; i < columns.length; i++) {
      hash = columns[i].apply(row, i, hash);
    }
    return hash;
  }

  private Step nullable(DataType type) {
    Step present = present(type);
    // Changing the seed, and not the input, keeps NULL apart from every possible value.
    return (values, i, hash) ->
        values.isNullAt(i) ? XXH64.hashLong(0, hash ^ NULL) : present.apply(values, i, hash);
  }

  private Step present(DataType type) {
    if (type instanceof UserDefinedType<?> udt) {
      return present(udt.sqlType());
    } else if (type instanceof StructType struct) {
      RowHasher fields = new RowHasher(struct, floats);
      return (values, i, hash) ->
          XXH64.hashLong(fields.hash(values.getStruct(i, struct.size())), hash);
    } else if (type instanceof ArrayType array) {
      return array(nullable(array.elementType()));
    } else if (type instanceof MapType map) {
      return map(nullable(map.keyType()), nullable(map.valueType()));
    } else if (floats == Floats.IGNORED && isFloat(type)) {
      return (values, i, hash) -> XXH64.hashLong(0, hash);
    }
    return plain(type);
  }

  static boolean isFloat(DataType type) {
    return type instanceof FloatType || type instanceof DoubleType;
  }

  private static Step array(Step element) {
    return (values, i, seed) -> {
      ArrayData array = values.getArray(i);
      long hash = XXH64.hashInt(array.numElements(), seed);
      for (int j = 0; j < array.numElements(); j++) {
        hash = element.apply(array, j, hash);
      }
      return hash;
    };
  }

  /** Sums the entries, because their order is no part of a map's value. */
  private static Step map(Step key, Step value) {
    return (values, i, hash) -> {
      MapData map = values.getMap(i);
      long sum = 0;
      for (int j = 0; j < map.numElements(); j++) {
        sum += value.apply(map.valueArray(), j, key.apply(map.keyArray(), j, 0));
      }
      return XXH64.hashLong(sum, hash);
    };
  }

  /** The common types are read without boxing, since this runs inside the timed query. */
  private static Step plain(DataType type) {
    PhysicalDataType physical = PhysicalDataType.apply(type);
    if (physical instanceof PhysicalLongType) {
      return (values, i, hash) -> XXH64.hashLong(values.getLong(i), hash);
    } else if (physical instanceof PhysicalIntegerType) {
      return (values, i, hash) -> XXH64.hashInt(values.getInt(i), hash);
    } else if (type instanceof StringType) {
      return (values, i, hash) -> XXH64.hashUTF8String(values.getUTF8String(i), hash);
    } else if (type instanceof DecimalType decimal
        && decimal.precision() <= Decimal.MAX_LONG_DIGITS()) {
      return (values, i, hash) ->
          XXH64.hashLong(
              values.getDecimal(i, decimal.precision(), decimal.scale()).toUnscaledLong(), hash);
    }
    return (values, i, hash) -> boxed(values.get(i, type), hash);
  }

  private static long boxed(Object value, long hash) {
    if (value instanceof Double || value instanceof Float) {
      return XXH64.hashLong(Double.doubleToLongBits(((Number) value).doubleValue()), hash);
    } else if (value instanceof byte[] bytes) {
      return XXH64.hashUnsafeBytes(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length, hash);
    } else if (value instanceof VariantVal variant) {
      return boxed(variant.getValue(), boxed(variant.getMetadata(), hash));
    } else if (value instanceof GeometryVal geometry) {
      return boxed(geometry.getBytes(), hash);
    } else if (value instanceof GeographyVal geography) {
      return boxed(geography.getBytes(), hash);
    }
    // Booleans, small integers, wide decimals and calendar intervals all print exactly.
    return XXH64.hashUTF8String(UTF8String.fromString(value.toString()), hash);
  }
}
