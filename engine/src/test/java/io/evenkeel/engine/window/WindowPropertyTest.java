package io.evenkeel.engine.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.memory.FakeHost;
import io.evenkeel.engine.memory.SpillSpace;
import io.evenkeel.engine.memory.Workspace;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.sort.SortedRows;
import io.evenkeel.engine.window.Frame.Edge;
import io.evenkeel.engine.window.Measure.Offset;
import io.evenkeel.engine.window.Measure.Pick;
import io.evenkeel.engine.window.Measure.Position;
import io.evenkeel.engine.window.Measure.Total;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random measures over rows that are cut anywhere, against their definitions on whole lists. */
class WindowPropertyTest {
  private static final int PARTITION = 0;
  private static final int ORDER = 1;
  private static final int VALUE = 2;
  private static final int FLOAT = 3;
  private static final int KEY = 4;
  private static final int TEXT = 5;
  private static final List<Integer> INPUTS = List.of(PARTITION, ORDER, VALUE, FLOAT, KEY, TEXT);

  /** A byte value is an int and at least this many zeros. */
  private static final int PADDING_BYTES = 30;

  private static final RowOrder SORTED =
      new RowOrder(List.of(RowOrder.Key.rising(PARTITION), RowOrder.Key.rising(ORDER)));

  private final FakeHost host = new FakeHost();
  private Random random;
  private List<ColumnKind> kinds;

  @Test
  void piecesAndChunksGiveWhatTheWholeDoes() {
    for (int seed = 0; seed < 4000; seed++) {
      random = new Random(seed * 7919L);
      kinds = pickKinds();
      List<Long[]> rows = sortedRows();
      List<Measure> measures =
          Stream.generate(this::measure).limit(1 + random.nextInt(3)).distinct().toList();
      WindowSpec spec = new WindowSpec(INPUTS, kinds, List.of(PARTITION), List.of(ORDER), measures);
      List<List<Object>> expected =
          IntStream.range(0, rows.size())
              .mapToObj(row ->
                  measures.stream().map(measure -> byDefinition(measure, rows, row)).toList())
              .toList();
      assertThat(inPieces(spec, rows)).as("seed %s: %s", seed, measures).isEqualTo(expected);
      assertThat(List.of(host.filesAlive, host.openStreams)).containsOnly(0);
    }
    assertThat(host.filesCreated).isPositive();
  }

  @Test
  void anOutlineDoesNotGrowWithItsRows() {
    random = new Random(1);
    kinds = pickKinds();
    for (int round = 0; round < 200; round++) {
      WindowSpec spec =
          new WindowSpec(
              INPUTS, kinds, List.of(PARTITION), List.of(ORDER), List.of(measure(), measure()));
      Outliner outliner = new Outliner(spec);
      List<Long[]> rows = LongStream.range(0, 600).mapToObj(i -> row(i / 300, i / 7, 3)).toList();
      assertThat(outliner.outline(outliner.nothing(), source(rows)).size())
          .isLessThanOrEqualTo(2 * spec.outlineRows());
    }
  }

  private List<List<Object>> inPieces(WindowSpec spec, List<Long[]> rows) {
    int[] ends =
        IntStream.concat(
                random.ints(random.nextInt(6), 0, rows.size() + 1), IntStream.of(0, rows.size()))
            .sorted()
            .toArray();
    List<List<Long[]>> pieces =
        IntStream.range(1, ends.length).mapToObj(i -> rows.subList(ends[i - 1], ends[i])).toList();
    Outliner outliner = new Outliner(spec);
    List<Batch> outlines = new ArrayList<>();
    List<Batch> befores = new ArrayList<>(List.of(outliner.nothing()));
    for (List<Long[]> piece : pieces) {
      Batch before = befores.get(outlines.size());
      outlines.add(
          outliner.outline(spec.isSequential() ? before : outliner.nothing(), source(piece)));
      befores.add(outliner.join(before, outlines.get(outlines.size() - 1)));
    }
    List<List<Object>> results = new ArrayList<>();
    Batch after = outliner.nothing();
    for (int piece = pieces.size() - 1; piece >= 0; piece--) {
      Workspace workspace =
          new Workspace(host, new SpillSpace(host::newFile), pick(1, 100, 400, 1 << 20), () -> {});
      SortedRows sorted = new SortedRows(source(pieces.get(piece)), kinds, SORTED, workspace);
      results.addAll(
          0, read(WindowRun.open(spec, sorted, 0, befores.get(piece), after, workspace)));
      after = outliner.join(outlines.get(piece), after);
    }
    return results;
  }

  /** Keys and returned values may be long byte values, which a run may replace by ids. */
  private List<ColumnKind> pickKinds() {
    return INPUTS.stream()
        .map(column ->
            column == VALUE || column == FLOAT ? ColumnKind.LONG : pick(ColumnKind.values()))
        .toList();
  }

  private List<Long[]> sortedRows() {
    int partitionRows = pick(3, 30, 1000);
    int tiedRows = pick(1, 3, 25, 1000);
    int nullOdds = pick(2, 5, 100);
    List<Long[]> rows = new ArrayList<>();
    for (long count = random.nextInt(120), partition = 0, order = 0; count > 0; count--) {
      partition += random.nextInt(partitionRows) == 0 ? 1 : 0;
      order += random.nextInt(tiedRows) == 0 ? 1 : 0;
      rows.add(row(partition, order, nullOdds));
    }
    return rows;
  }

  private Long[] row(long partition, long order, int nullOdds) {
    Long[] values = {
      partition == 0 ? null : partition,
      order == 0 ? null : order,
      random.nextLong(),
      Double.doubleToLongBits(random.nextGaussian()),
      (long) random.nextInt(30),
      (long) random.nextInt(4)
    };
    if (random.nextInt(nullOdds) == 0) {
      Arrays.fill(values, VALUE, values.length, null);
    }
    return values;
  }

  private Measure measure() {
    int start = random.nextInt(9) - 5;
    Frame frame =
        pick(
            Frame.WHOLE,
            new Frame(Edge.PARTITION, Edge.PEERS),
            new Frame(Edge.PARTITION, Edge.rows(start)),
            new Frame(Edge.rows(start), Edge.rows(start + random.nextInt(4))));
    return pick(
        pick(Position.values()),
        new Offset(pick(VALUE, TEXT), start, random.nextBoolean()),
        new Pick(pick(Pick.Kind.values()), pick(VALUE, KEY, TEXT), KEY, frame),
        new Total(Total.Kind.COUNT, TEXT, frame),
        new Total(
            pick(Total.Kind.COUNT, Total.Kind.WRAPPING_SUM, Total.Kind.EXACT_SUM),
            VALUE,
            pick(frame, frame, new Frame(Edge.PEERS, Edge.PEERS))),
        new Total(Total.Kind.FLOAT_SUM, FLOAT, frame));
  }

  private static Object byDefinition(Measure measure, List<Long[]> all, int index) {
    Long[] current = all.get(index);
    List<Long[]> rows =
        all.stream().filter(row -> Objects.equals(row[PARTITION], current[PARTITION])).toList();
    List<Long> orders = rows.stream().map(row -> row[ORDER]).toList();
    int place = rows.indexOf(current);
    if (measure instanceof Position position) {
      return (long)
          switch (position) {
            case ROW_NUMBER -> place + 1;
            case RANK -> orders.indexOf(current[ORDER]) + 1;
            case DENSE_RANK -> orders.stream().distinct().toList().indexOf(current[ORDER]) + 1;
            case LAST_PEER -> orders.lastIndexOf(current[ORDER]) + 1;
            case PARTITION_ROWS -> rows.size();
          };
    }
    if (measure instanceof Offset offset) {
      List<Integer> counted =
          IntStream.range(0, rows.size())
              .filter(row -> row == place || rows.get(row)[VALUE] != null || !offset.skipsNulls())
              .boxed()
              .toList();
      int targetIndex = counted.indexOf(place) + offset.rows();
      return targetIndex >= 0 && targetIndex < counted.size()
          ? rows.get(counted.get(targetIndex))[offset.column()]
          : null;
    }
    Frame frame = ((Measure.Framed) measure).frame();
    int first = edge(frame.start(), 0, orders.indexOf(current[ORDER]), place);
    int last = edge(frame.end(), rows.size(), orders.lastIndexOf(current[ORDER]), place);
    return overFrame(
        measure,
        IntStream.range(0, rows.size())
            .filter(row -> row >= first && row <= last)
            .mapToObj(rows::get)
            .toList());
  }

  private static int edge(Edge edge, int ofPartition, int ofPeers, int place) {
    return switch (edge.anchor()) {
      case PARTITION -> ofPartition;
      case PEERS -> ofPeers;
      case ROW -> place + edge.offset();
    };
  }

  private static Object overFrame(Measure measure, List<Long[]> rows) {
    List<Long[]> present = rows.stream().filter(row -> row[VALUE] != null).toList();
    if (measure instanceof Pick pick) {
      Optional<Long[]> picked =
          switch (pick.kind()) {
            case FIRST -> rows.stream().findFirst();
            case LAST -> rows.stream().reduce((earlier, later) -> later);
            case FIRST_NOT_NULL -> present.stream().findFirst();
            case LAST_NOT_NULL -> present.stream().reduce((earlier, later) -> later);
            case MIN ->
                present.stream()
                    .reduce((earlier, later) -> later[KEY] < earlier[KEY] ? later : earlier);
            case MAX ->
                present.stream()
                    .reduce((earlier, later) -> later[KEY] > earlier[KEY] ? later : earlier);
          };
      return picked.map(row -> row[pick.column()]).orElse(null);
    }
    BigInteger sum =
        present.stream()
            .map(row -> BigInteger.valueOf(row[VALUE]))
            .reduce(BigInteger.ZERO, BigInteger::add);
    return switch (((Total) measure).kind()) {
      case COUNT -> (long) present.size();
      case EXACT_SUM -> sum;
      case FLOAT_SUM ->
          Double.doubleToLongBits(
              present.stream()
                  .map(row -> Double.longBitsToDouble(row[FLOAT]))
                  .reduce(0.0, Double::sum));
      default -> sum.longValue();
    };
  }

  private BatchSource source(List<Long[]> rows) {
    Iterator<Long[]> remaining = rows.iterator();
    return () -> {
      Batch batch = new Batch(kinds);
      int rowsWanted = 1 + random.nextInt(30);
      batch.ensureCapacity(rowsWanted);
      for (int row = 0; row < rowsWanted && remaining.hasNext(); batch.setSize(++row)) {
        Long[] values = remaining.next();
        for (int column = 0; column < values.length; column++) {
          if (values[column] == null) {
            batch.column(column).setNull(row);
          } else if (batch.column(column) instanceof BytesColumn bytes) {
            int value = Math.toIntExact(values[column]);
            byte[] padded =
                ByteBuffer.allocate(Integer.BYTES + PADDING_BYTES + value % 7)
                    .putInt(value)
                    .array();
            bytes.set(row, padded, 0, padded.length);
          } else {
            ((LongColumn) batch.column(column)).set(row, values[column]);
          }
        }
      }
      return batch.size() == 0 ? null : batch;
    };
  }

  private static List<List<Object>> read(BatchSource batches) {
    List<List<Object>> rows = new ArrayList<>();
    for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
      for (int row = 0; row < batch.size(); row++) {
        List<Object> values = new ArrayList<>();
        for (int column = 0; column < batch.width(); column++) {
          values.add(valueOf(batch.column(column), row));
        }
        rows.add(values);
      }
    }
    return rows;
  }

  private static Object valueOf(Column column, int row) {
    if (column.isNull(row)) {
      return null;
    }
    if (!(column instanceof BytesColumn bytes)) {
      return ((LongColumn) column).get(row);
    }
    boolean isSum = bytes.length(row) < PADDING_BYTES;
    return isSum
        ? new BigInteger(bytes.data(), bytes.offset(row), bytes.length(row))
        : (Object) (long) ByteBuffer.wrap(bytes.data()).getInt(bytes.offset(row));
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
