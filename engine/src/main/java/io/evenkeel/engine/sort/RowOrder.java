package io.evenkeel.engine.sort;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.Column;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An order of rows by some of their columns. */
public final class RowOrder implements Serializable {
  private static final long serialVersionUID = 1;

  /** One column, as {@link Column#compare} orders it or the reverse. */
  public record Key(int column, boolean descending, boolean nullsFirst) implements Serializable {
    public static Key rising(int column) {
      return new Key(column, false, true);
    }
  }

  private final Key[] keys;

  public RowOrder(List<Key> keys) {
    this.keys = keys.toArray(Key[]::new);
  }

  /** This order, with its ties broken by further columns. */
  public RowOrder thenBy(IntStream columns) {
    return new RowOrder(
        Stream.concat(
                Stream.of(keys),
                columns
                    .filter(column -> Stream.of(keys).noneMatch(key -> key.column() == column))
                    .mapToObj(Key::rising))
            .toList());
  }

  public int[] columns() {
    return Stream.of(keys).mapToInt(Key::column).toArray();
  }

  /** The same order for batches that hold just the {@link #columns}. */
  RowOrder ofKeysAlone() {
    return new RowOrder(
        IntStream.range(0, keys.length)
            .mapToObj(i -> new Key(i, keys[i].descending(), keys[i].nullsFirst()))
            .toList());
  }

  int size() {
    return keys.length;
  }

  Key key(int index) {
    return keys[index];
  }

  /** A number that orders two rows as {@link #compare} does, unless it is equal for them. */
  long getPrefix(Batch batch, int row) {
    if (keys.length == 0) {
      return 0;
    }
    Key key = keys[0];
    Column column = batch.column(key.column());
    if (column.isNull(row)) {
      return key.nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return key.descending() ? ~column.sortWord(row, 0) : column.sortWord(row, 0);
  }

  /** Compares two rows that are known to be equal in the keys before {@code firstKey}. */
  int compare(int firstKey, Batch batch, int row, Batch other, int otherRow) {
    for (int i = firstKey; i < keys.length; i++) {
      Key key = keys[i];
      Column one = batch.column(key.column());
      Column two = other.column(key.column());
      boolean isNull = one.isNull(row);
      if (isNull != two.isNull(otherRow)) {
        return isNull == key.nullsFirst() ? -1 : 1;
      }
      int comparison = one.compare(row, two, otherRow);
      if (comparison != 0) {
        return key.descending() ? -Integer.signum(comparison) : comparison;
      }
    }
    return 0;
  }
}
