package io.evenkeel.engine.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.join.NestedLoop.Pair;
import io.evenkeel.engine.memory.FakeHost;
import io.evenkeel.engine.memory.SpillSpace;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class HashJoinTest {
  /** The key is a number and a text. */
  private static final KeyedSchema SCHEMA =
      new KeyedSchema(List.of(ColumnKind.LONG, ColumnKind.BYTES, ColumnKind.LONG), List.of(0, 1));

  private static final JoinLimits RESERVE_EVERYTHING = new JoinLimits(7, 0, 1 << 30, -1L);

  private record Row(Long number, String text, long id) {}

  record Variant(JoinOutput output, Side buildSide, boolean withCondition) {}

  static Stream<Variant> variants() {
    return Stream.concat(
            NestedLoop.SQL_JOINS.stream(), Stream.of(JoinOutput.onePartnerFor(Side.RIGHT)))
        .flatMap(output ->
            Stream.of(Side.values())
                .flatMap(side ->
                    Stream.of(new Variant(output, side, false), new Variant(output, side, true))));
  }

  @ParameterizedTest
  @MethodSource("variants")
  void equalsANestedLoopAtAnyBatchSize(Variant variant) {
    Random random = new Random(1);
    for (int size : new int[] {1, 2, 7, 1023, 1024, 1025}) {
      int rows = size > 100 ? 1100 : 60;
      Case join = new Case(variant, rows(random, rows, rows / 3), rows(random, rows, rows / 3));
      join.check(size, new JoinLimits(size, 1 << 20, 1 << 30, -1L), new FakeHost());
    }
  }

  @ParameterizedTest
  @MethodSource("variants")
  void handlesUniqueKeysAndEmptySides(Variant variant) {
    List<Row> unique = IntStream.range(0, 50).mapToObj(i -> new Row((long) i, "", i)).toList();
    List<Row> repeated = rows(new Random(2), 200, 70);
    for (List<Row> one : List.of(unique, List.<Row>of())) {
      for (List<Row> other : List.of(repeated, List.<Row>of())) {
        new Case(variant, one, other).check(16, RESERVE_EVERYTHING, new FakeHost());
        new Case(variant, other, one).check(16, RESERVE_EVERYTHING, new FakeHost());
      }
    }
  }

  @ParameterizedTest
  @MethodSource("variants")
  void tellsKeysApartWhenAllHashesCollide(Variant variant) {
    Random random = new Random(3);
    new Case(variant, rows(random, 200, 60), rows(random, 200, 60))
        .check(32, new JoinLimits(16, 1 << 20, 1 << 30, 0), new FakeHost());
  }

  @ParameterizedTest
  @MethodSource("variants")
  void spillsWhicheverReservationIsRefused(Variant variant) {
    Random random = new Random(4);
    Case join = new Case(variant, rows(random, 120, 40), rows(random, 120, 40));
    FakeHost generous = join.check(10, RESERVE_EVERYTHING, new FakeHost());
    assertThat(generous.filesCreated).isZero();
    // The first batch is taken whatever the answer, so that the join always advances.
    for (int refused = 1; refused < generous.requests; refused++) {
      FakeHost host = new FakeHost();
      host.refusedRequest = refused;
      assertThat(join.check(10, RESERVE_EVERYTHING, host).filesCreated).isPositive();
    }
  }

  @ParameterizedTest
  @MethodSource("variants")
  void finishesWhenOneKeyOnBothSidesIsManyTimesItsMemory(Variant variant) {
    Random random = new Random(5);
    List<Row> left = new ArrayList<>(rows(random, 40, 20));
    List<Row> right = new ArrayList<>(rows(random, 40, 20));
    IntStream.range(100, 400).forEach(id -> left.add(new Row(7L, "hot", id)));
    IntStream.range(100, 350).forEach(id -> right.add(new Row(7L, "hot", id)));
    FakeHost host = new FakeHost();
    host.limit = 1500;
    new Case(variant, left, right).check(4, new JoinLimits(64, 0, 1 << 30, -1L), host);
    assertThat(host.filesCreated).isPositive();
  }

  @ParameterizedTest
  @MethodSource("variants")
  void givesUpItsMemoryAtAnyStep(Variant variant) {
    Random random = new Random(6);
    Case join = new Case(variant, rows(random, 70, 12), rows(random, 70, 12));
    int revocations = 0;
    for (int step = 0; step < 80; step++) {
      int revokeAt = step;
      join.revokeAfter = at -> at == revokeAt;
      revocations +=
          join.check(10, RESERVE_EVERYTHING, new FakeHost()).limit < Long.MAX_VALUE ? 1 : 0;
    }
    assertThat(revocations).isPositive();
    join.revokeAfter = at -> true;
    join.check(10, RESERVE_EVERYTHING, new FakeHost());
  }

  @Test
  void leavesNothingBehindWhenClosedEarly() {
    FakeHost host = new FakeHost();
    host.limit = 4000;
    HashJoin join = spillingCase().start(10, RESERVE_EVERYTHING, host);
    assertThat(join.advance()).isTrue();
    assertThat(host.filesAlive).isPositive();
    join.close();
    assertNothingHeld(host);
  }

  @Test
  void namesTheCauseWhenTheDiskIsFull() {
    FakeHost host = new FakeHost();
    host.limit = 4000;
    host.diskFull = true;
    HashJoin join = spillingCase().start(10, RESERVE_EVERYTHING, host);
    assertThatThrownBy(join::advance)
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContainingAll("could not write the spill file", "No space left on device");
    join.close();
    assertNothingHeld(host);
  }

  private static Case spillingCase() {
    Random random = new Random(7);
    return new Case(
        new Variant(JoinOutput.INNER, Side.LEFT, false),
        rows(random, 500, 100),
        rows(random, 500, 100));
  }

  private static void assertNothingHeld(FakeHost host) {
    assertThat(List.of(host.held, (long) host.filesAlive, (long) host.openStreams))
        .containsOnly(0L);
  }

  /** Includes NULL key parts, and the zero and empty text that they are stored as. */
  private static List<Row> rows(Random random, int count, int keys) {
    List<String> texts = List.of("", "", "a text that is longer than three words of eight bytes");
    return IntStream.range(0, count)
        .mapToObj(id ->
            new Row(
                random.nextInt(12) == 0
                    ? null
                    : Long.valueOf(random.nextInt(keys) / (1 + random.nextInt(4))),
                random.nextInt(12) == 0 ? null : texts.get(random.nextInt(texts.size())),
                id))
        .toList();
  }

  private static boolean condition(long leftId, long rightId) {
    return (leftId + 2 * rightId) % 3 == 0 && leftId % 5 != 0 && rightId % 7 != 0;
  }

  private static final class Case {
    private final Variant variant;
    private final List<Row> left;
    private final List<Row> right;
    private final List<String> expected;
    IntPredicate revokeAfter = step -> false;

    Case(Variant variant, List<Row> left, List<Row> right) {
      this.variant = variant;
      this.left = left;
      this.right = right;
      expected =
          NestedLoop.sorted(
              variant.output(), NestedLoop.join(variant.output(), left, right, this::match));
    }

    FakeHost check(int batchRows, JoinLimits limits, FakeHost host) {
      HashJoin join = start(batchRows, limits, host);
      List<Pair<Row>> actual = new ArrayList<>();
      for (int step = 0; join.advance(); step++) {
        if (revokeAfter.test(step)) {
          host.revoke();
        }
        for (int i = 0; i < join.matches().size(); i++) {
          actual.add(
              new Pair<>(read(join.matches(), Side.LEFT, i), read(join.matches(), Side.RIGHT, i)));
        }
      }
      assertThat(NestedLoop.sorted(variant.output(), actual)).isEqualTo(expected);
      assertThat(actual)
          .allMatch(pair ->
              pair.left() == null || pair.right() == null || match(pair.left(), pair.right()));
      assertNothingHeld(host);
      return host;
    }

    HashJoin start(int batchRows, JoinLimits limits, FakeHost host) {
      JoinSetup setup =
          new JoinSetup(
              SCHEMA, SCHEMA, variant.withCondition() ? new IdCondition() : null, null, limits);
      HashJoin join = new HashJoin(setup, host, new SpillSpace(host::newFile));
      join.start(
          variant.output(), source(left, batchRows), source(right, batchRows), variant.buildSide());
      return join;
    }

    private boolean match(Row one, Row other) {
      return one.number() != null
          && one.text() != null
          && one.number().equals(other.number())
          && one.text().equals(other.text())
          && (!variant.withCondition() || condition(one.id(), other.id()));
    }
  }

  private static final class IdCondition implements JoinCondition {
    private LongColumn left;
    private LongColumn right;

    @Override
    public void bind(Batch leftBatch, Batch rightBatch) {
      left = (LongColumn) leftBatch.column(2);
      right = (LongColumn) rightBatch.column(2);
    }

    @Override
    public boolean test(int leftRow, int rightRow) {
      return condition(left.get(leftRow), right.get(rightRow));
    }
  }

  /** Reuses one batch, as the real sources do. */
  private static BatchSource source(List<Row> rows, int batchRows) {
    Batch batch = SCHEMA.newBatch();
    var remaining = rows.iterator();
    return () -> {
      batch.clear();
      batch.ensureCapacity(batchRows);
      int size = 0;
      for (; size < batchRows && remaining.hasNext(); size++) {
        write(batch, size, remaining.next());
      }
      batch.setSize(size);
      return size == 0 ? null : batch;
    };
  }

  private static void write(Batch batch, int index, Row row) {
    if (row.number() == null) {
      batch.column(0).setNull(index);
    } else {
      ((LongColumn) batch.column(0)).set(index, row.number());
    }
    if (row.text() == null) {
      batch.column(1).setNull(index);
    } else {
      byte[] bytes = row.text().getBytes(UTF_8);
      ((BytesColumn) batch.column(1)).set(index, bytes, 0, bytes.length);
    }
    ((LongColumn) batch.column(2)).set(index, row.id());
  }

  private static Row read(Matches matches, Side side, int position) {
    int row = matches.rows(side)[position];
    if (row == Matches.NO_ROW) {
      return null;
    }
    Batch batch = matches.batch(side);
    BytesColumn text = (BytesColumn) batch.column(1);
    return new Row(
        batch.column(0).isNull(row) ? null : ((LongColumn) batch.column(0)).get(row),
        text.isNull(row)
            ? null
            : new String(text.data(), text.offset(row), text.length(row), UTF_8),
        ((LongColumn) batch.column(2)).get(row));
  }
}
