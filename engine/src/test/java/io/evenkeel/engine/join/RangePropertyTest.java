package io.evenkeel.engine.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.JoinLayout;
import io.evenkeel.core.plan.JoinTask;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.RangeCells;
import io.evenkeel.core.plan.RangeCuts;
import io.evenkeel.core.plan.RangePlanner;
import io.evenkeel.core.plan.SampledInterval;
import io.evenkeel.core.plan.Source;
import io.evenkeel.core.statistics.MapCounter;
import io.evenkeel.core.statistics.StatisticsMerger;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.join.NestedLoop.Pair;
import io.evenkeel.engine.memory.FakeHost;
import io.evenkeel.engine.memory.SpillSpace;
import io.evenkeel.engine.range.Bounds;
import io.evenkeel.engine.range.BoundsFunction;
import io.evenkeel.engine.range.CellRouter;
import io.evenkeel.engine.range.IntervalSample;
import io.evenkeel.engine.range.SampledAxis;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Samples, routes, plans and searches random awkward intervals, and compares with a nested loop.
 */
class RangePropertyTest {
  private static final int MAPPERS = 3;

  private record Row(int id, Long low, Long high) {}

  @Test
  void everyJoinTypeAndBoundEqualsANestedLoop() {
    int shuffledByCell = 0;
    for (int seed = 0; seed < 700; seed++) {
      Scenario scenario =
          new Scenario(
              new Random(seed), NestedLoop.SQL_JOINS.get(seed % NestedLoop.SQL_JOINS.size()));
      assertThat(NestedLoop.sorted(scenario.output, scenario.run()))
          .as("seed %s", seed)
          .isEqualTo(
              NestedLoop.sorted(
                  scenario.output,
                  NestedLoop.join(
                      scenario.output, scenario.left, scenario.right, scenario::match)));
      shuffledByCell += scenario.cuts.length > 4 ? 1 : 0;
    }
    assertThat(shuffledByCell).isGreaterThan(200);
  }

  @Test
  void aSearchTestsOnlyThePairsThatOverlap() {
    Scenario scenario = new Scenario(new Random(1), JoinOutput.INNER);
    // Nested intervals, of which each point lies in only the outermost.
    List<Row> nested =
        IntStream.range(0, 5000).mapToObj(i -> new Row(i, (long) i, 10_000L - i)).toList();
    List<Row> points =
        IntStream.range(0, 3000).mapToObj(i -> new Row(i, 10_000L, 10_000L)).toList();
    scenario.makePlain();
    assertThat(scenario.join(JoinOutput.INNER, Side.LEFT, nested, points)).hasSize(3000);
    assertThat(scenario.tests).isEqualTo(3000);
  }

  private static final class Scenario implements JoinCondition {
    final JoinOutput output;
    final List<Row> left;
    final List<Row> right;
    private final Random random;
    private final ColumnKind kind;
    private final KeyedSchema schema;
    private boolean leftBelowRight;
    private boolean rightBelowLeft;
    private boolean strict;
    private boolean residual;
    private long maxTableBytes;
    private List<Row> boundLeft = List.of();
    private List<Row> boundRight = List.of();
    private Batch leftBatch;
    private Batch rightBatch;
    int[] cuts;
    long tests;

    Scenario(Random random, JoinOutput output) {
      this.random = random;
      this.output = output;
      kind = random.nextInt(3) == 0 ? ColumnKind.BYTES : ColumnKind.LONG;
      schema = new KeyedSchema(List.of(ColumnKind.LONG, kind, kind), List.of());
      leftBelowRight = random.nextInt(6) > 0;
      rightBelowLeft = !leftBelowRight || random.nextInt(6) > 0;
      strict = random.nextBoolean();
      residual = random.nextBoolean();
      maxTableBytes = random.nextInt(5) == 0 ? 4000 : 1 << 30;
      left = rows();
      right = rows();
    }

    void makePlain() {
      leftBelowRight = true;
      rightBelowLeft = true;
      strict = false;
      residual = false;
      maxTableBytes = 1 << 30;
    }

    private List<Row> rows() {
      boolean points = random.nextInt(3) == 0;
      int pilePercent = random.nextInt(3) * 30;
      List<Row> rows = new ArrayList<>();
      for (int id = random.nextInt(150); id > 0; id--) {
        long low = random.nextInt(100) < pilePercent ? 1000 : random.nextLong(-5000, 5000);
        long high = points ? low : low + (long) Math.pow(10, 10 * Math.pow(random.nextDouble(), 4));
        rows.add(
            switch (random.nextInt(40)) {
              case 0 -> new Row(rows.size(), null, high);
              case 1 -> new Row(rows.size(), low, null);
              case 2 -> new Row(rows.size(), high, low);
              case 3 -> new Row(rows.size(), low, Long.MAX_VALUE);
              case 4 ->
                  new Row(
                      rows.size(), Long.MIN_VALUE, random.nextBoolean() ? Long.MIN_VALUE : high);
              default -> new Row(rows.size(), low, high);
            });
      }
      return rows;
    }

    boolean match(Row one, Row other) {
      return (!leftBelowRight || isBelow(one.low(), other.high()))
          && (!rightBelowLeft || isBelow(other.low(), one.high()))
          && (!residual || (one.id() + other.id()) % 3 == 0);
    }

    private boolean isBelow(Long low, Long high) {
      return low != null && high != null && (strict ? low < high : low <= high);
    }

    List<Pair<Row>> run() {
      // One time in four, the samples are of quite other rows.
      boolean misleading = random.nextInt(4) == 0;
      SampledAxis axis =
          new SampledAxis(
              kind,
              sample(Side.LEFT, misleading ? rows() : left),
              sample(Side.RIGHT, misleading ? rows() : right));
      List<SampledInterval> lefts = axis.intervals(Side.LEFT, leftBelowRight, rightBelowLeft);
      List<SampledInterval> rights = axis.intervals(Side.RIGHT, rightBelowLeft, leftBelowRight);
      PlannerLimits limits = new PlannerLimits(1 + random.nextInt(12), 1 + random.nextInt(20), 60);
      cuts =
          random.nextBoolean()
              ? RangeCuts.of(lefts, rights, limits)
              : RangeCuts.ofSmallSide(rights, left.size(), limits);
      assertThat(axis.ranksOf(axis.valuesAt(cuts))).isEqualTo(cuts);
      RangePlanner planner = new RangePlanner(output, lefts, rights, cuts, limits);
      int[] leftCells = route(Side.LEFT, left, axis);
      int[] rightCells = route(Side.RIGHT, right, axis);
      JoinLayout layout = planner.layOut(shuffled(leftCells), shuffled(rightCells));
      return layout.tasks().stream()
          .flatMap(task -> run(layout, task, leftCells, rightCells).stream())
          .toList();
    }

    private List<Pair<Row>> run(
        JoinLayout layout, JoinTask task, int[] leftCells, int[] rightCells) {
      List<List<Row>> sides = new ArrayList<>();
      for (Side side : Side.values()) {
        int[] cells = side.pick(leftCells, rightCells);
        if (task.source(side) instanceof Source.Slice slice) {
          sides.add(
              side.pick(left, right).stream()
                  .filter(row -> holds(slice, row, cells[row.id()]))
                  .toList());
        } else {
          int group = ((Source.Witnesses) task.source(side)).group();
          sides.add(
              layout.witnessTasks().stream()
                  .filter(witness -> witness.group() == group)
                  .flatMap(witness -> run(layout, witness, leftCells, rightCells).stream())
                  .map(pair -> side.pick(pair.left(), pair.right()))
                  .toList());
        }
      }
      return join(task.output(), task.buildSide(), sides.get(0), sides.get(1));
    }

    private static boolean holds(Source.Slice slice, Row row, int cell) {
      int mapper = row.id() % MAPPERS;
      return slice.contains(cell)
          && mapper >= slice.startMapper()
          && mapper < slice.endMapper()
          && row.id() / MAPPERS % slice.share().count() == slice.share().index();
    }

    List<Pair<Row>> join(JoinOutput emitted, Side buildSide, List<Row> lefts, List<Row> rights) {
      boundLeft = lefts;
      boundRight = rights;
      FakeHost host = new FakeHost();
      JoinSetup setup =
          new JoinSetup(
              schema,
              schema,
              this,
              new JoinSetup.Ranges(bounds(Side.LEFT), bounds(Side.RIGHT)),
              new JoinLimits(7, 0, maxTableBytes, -1L));
      HashJoin join = new HashJoin(setup, host, new SpillSpace(host::newFile));
      join.start(emitted, source(lefts), source(rights), buildSide);
      List<Pair<Row>> pairs = new ArrayList<>();
      while (join.advance()) {
        Matches run = join.matches();
        for (int i = 0; i < run.size(); i++) {
          pairs.add(
              new Pair<>(
                  row(lefts, run.batch(Side.LEFT), run.rows(Side.LEFT)[i]),
                  row(rights, run.batch(Side.RIGHT), run.rows(Side.RIGHT)[i])));
        }
      }
      return pairs;
    }

    @Override
    public void bind(Batch newLeft, Batch newRight) {
      leftBatch = newLeft;
      rightBatch = newRight;
    }

    @Override
    public boolean test(int leftRow, int rightRow) {
      tests++;
      return match(row(boundLeft, leftBatch, leftRow), row(boundRight, rightBatch, rightRow));
    }

    private static Row row(List<Row> rows, Batch batch, int row) {
      return row == Matches.NO_ROW ? null : rows.get((int) ((LongColumn) batch.column(0)).get(row));
    }

    private BoundsFunction bounds(Side side) {
      boolean hasLow = side == Side.LEFT ? leftBelowRight : rightBelowLeft;
      boolean hasHigh = side == Side.LEFT ? rightBelowLeft : leftBelowRight;
      return rows -> new Bounds(hasLow ? rows.column(1) : null, hasHigh ? rows.column(2) : null);
    }

    private List<IntervalSample.Taken> sample(Side side, List<Row> rows) {
      IntervalSample sample =
          new IntervalSample(kind, schema.newBatch(), bounds(side), 30, random.nextLong());
      BatchSource source = source(rows);
      for (Batch batch = source.next(); batch != null; batch = source.next()) {
        sample.add(batch);
      }
      return List.of(sample.finish(0));
    }

    private int[] route(Side side, List<Row> rows, SampledAxis axis) {
      int[] cells = new int[rows.size()];
      new CellRouter(kind, axis.valuesAt(cuts), bounds(side))
          .route(batch(rows, 0, rows.size()), cells);
      return cells;
    }

    private JoinInput.Shuffled shuffled(int[] cells) {
      StatisticsMerger merger =
          new StatisticsMerger(MAPPERS, new RangeCells(cuts.length + 1).count() + 1);
      // One time in four, a map task's summary is missing.
      for (int mapper = random.nextInt(4) / 3; mapper < MAPPERS; mapper++) {
        MapCounter counter = new MapCounter(mapper, new RangeCells(cuts.length + 1).count() + 1);
        for (int id = mapper; id < cells.length; id += MAPPERS) {
          counter.countBatch(cells[id], 1, 20);
        }
        merger.add(counter.summarize());
      }
      return new JoinInput.Shuffled(merger.snapshot(), JoinInput.Shuffled.NO_PARTITION, true);
    }

    private BatchSource source(List<Row> rows) {
      var starts =
          IntStream.iterate(0, start -> start < rows.size(), start -> start + 20).iterator();
      return () -> {
        int start = starts.hasNext() ? starts.next() : -1;
        return start < 0 ? null : batch(rows, start, Math.min(rows.size(), start + 20));
      };
    }

    /** The first column is the row's place in the list. */
    private Batch batch(List<Row> rows, int from, int to) {
      Batch batch = schema.newBatch();
      batch.ensureCapacity(to - from);
      batch.setSize(to - from);
      for (int i = from; i < to; i++) {
        ((LongColumn) batch.column(0)).set(i - from, i);
        set(batch, 1, i - from, rows.get(i).low());
        set(batch, 2, i - from, rows.get(i).high());
      }
      return batch;
    }

    private static void set(Batch batch, int column, int row, Long value) {
      if (value == null) {
        batch.column(column).setNull(row);
      } else if (batch.column(column) instanceof BytesColumn bytes) {
        bytes.set(
            row,
            ByteBuffer.allocate(Long.BYTES).putLong(value ^ Long.MIN_VALUE).array(),
            0,
            Long.BYTES);
      } else {
        ((LongColumn) batch.column(column)).set(row, value);
      }
    }
  }
}
