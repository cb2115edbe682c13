package io.evenkeel.engine.window;

import static java.util.Objects.requireNonNull;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.Labels;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.memory.SpillFile;
import io.evenkeel.engine.memory.Workspace;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.sort.SortedRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A window's inputs with each column of long values replaced by {@linkplain RunLengthEncoder ids},
 * on disk. The ids keep what the measures need of those values:
 *
 * <ul>
 *   <li>Partitions and peer groups, since the rows are sorted by their keys.
 *   <li>NULLs.
 *   <li>The values themselves, through a dictionary file for each column that a measure returns.
 *   <li>Their order, through one more column of ranks for each column that MIN or MAX compares.
 * </ul>
 */
final class NarrowInputs {
  /** A column without a longer value is kept. */
  private static final int MAX_KEPT_LENGTH = 32;

  private static final List<ColumnKind> RANK_AND_ID = List.of(ColumnKind.LONG, ColumnKind.LONG);

  private final WindowSpec original;
  private final Workspace workspace;
  private final List<Integer> encodedColumns;
  private final List<Integer> rankedColumns;
  private final Map<Integer, SpillFile> dictionaries = new HashMap<>();

  /** The kinds of the inputs, and then those of the ranks once they are added. */
  private final List<ColumnKind> kinds;

  private SortedRows rows;
  private Batch before;
  private Batch after;

  NarrowInputs(WindowSpec spec, SortedRows rows, Batch before, Batch after, Workspace workspace) {
    original = spec;
    this.rows = rows;
    this.before = before;
    this.after = after;
    this.workspace = workspace;
    encodedColumns =
        IntStream.range(0, spec.inputs().size())
            .filter(i -> rows.getValueSizes().getMaxLength(spec.inputs().get(i)) > MAX_KEPT_LENGTH)
            .filter(i -> spec.measures().stream().noneMatch(measure -> needsValues(measure, i)))
            .boxed()
            .toList();
    rankedColumns =
        spec.measuresOf(Measure.Pick.class)
            .filter(this::needsRanks)
            .map(Measure.Pick::keyColumn)
            .distinct()
            .toList();
    kinds = new ArrayList<>(spec.kinds());
    encodeColumns();
    if (!rankedColumns.isEmpty()) {
      // Ranking sorts, and so needs the memory.
      rows.spillHeldRows();
      addRankColumns();
    }
  }

  /** Gives only the measures' columns, with ids in those for which there is a dictionary. */
  WindowRun newRun() {
    return new WindowRun(createSpec(), rows, 0, before, after, workspace);
  }

  /** The memory of {@link #newRun}, and of a reader of each measure's dictionary. */
  long getBufferBytes() {
    return WindowRun.getBufferBytes(createSpec(), rows)
        + original.measures().stream()
            .flatMap(measure -> findDictionary(measure).stream())
            .mapToLong(SpillFile::getReaderBytes)
            .sum();
  }

  /** Empty unless the measure's results are ids. */
  Optional<SpillFile> findDictionary(Measure measure) {
    return findReturnedColumn(measure).stream()
        .boxed()
        .filter(encodedColumns::contains)
        .findFirst()
        .map(dictionaries::get);
  }

  private static OptionalInt findReturnedColumn(Measure measure) {
    if (measure instanceof Measure.Offset offset) {
      return OptionalInt.of(offset.column());
    }
    return measure instanceof Measure.Pick pick
        ? OptionalInt.of(pick.column())
        : OptionalInt.empty();
  }

  /** Whether the measure computes with a column's bytes. A count reads only its NULLs. */
  private static boolean needsValues(Measure measure, int column) {
    return measure instanceof Measure.Total total
        ? total.column() == column && total.kind() != Measure.Total.Kind.COUNT
        : measure.equals(new Measure.Distinct(column));
  }

  private boolean needsRanks(Measure.Pick pick) {
    return (pick.kind() == Measure.Pick.Kind.MIN || pick.kind() == Measure.Pick.Kind.MAX)
        && encodedColumns.contains(pick.keyColumn());
  }

  private WindowSpec createSpec() {
    List<Measure> measures = new ArrayList<>();
    for (Measure measure : original.measures()) {
      if (measure instanceof Measure.Pick pick && needsRanks(pick)) {
        int rankColumn = original.kinds().size() + rankedColumns.indexOf(pick.keyColumn());
        measures.add(new Measure.Pick(pick.kind(), pick.column(), rankColumn, pick.frame()));
      } else {
        measures.add(measure);
      }
    }
    return new WindowSpec(
        IntStream.range(0, kinds.size()).boxed().toList(),
        List.copyOf(kinds),
        original.partitionKeys(),
        original.orderKeys(),
        measures);
  }

  private void encodeColumns() {
    List<RunLengthEncoder> encoders = new ArrayList<>();
    for (int column : encodedColumns) {
      boolean isReturned =
          original.measures().stream()
              .anyMatch(measure -> findReturnedColumn(measure).equals(OptionalInt.of(column)));
      if (isReturned || rankedColumns.contains(column)) {
        dictionaries.put(column, workspace.spills().newFile(RunLengthEncoder.VALUE_KINDS));
      }
      encoders.add(new RunLengthEncoder(dictionaries.get(column)));
      kinds.set(column, ColumnKind.LONG);
    }
    int[] inputColumns = original.inputs().stream().mapToInt(Integer::intValue).toArray();
    transformRows(
        rows.newReader(inputColumns).toBatches(workspace.getSpillBatchBytes()),
        batch -> {
          Column[] columns =
              IntStream.range(0, inputColumns.length)
                  .mapToObj(batch::column)
                  .toArray(Column[]::new);
          for (int i = 0; i < encoders.size(); i++) {
            int column = encodedColumns.get(i);
            columns[column] = encoders.get(i).encode(columns[column], batch.size());
          }
          return Batch.viewOf(batch.size(), columns);
        });
    dictionaries.values().forEach(SpillFile::finishWriting);
  }

  private void addRankColumns() {
    int inputCount = kinds.size();
    List<ValueCursor> cursors = new ArrayList<>();
    for (int column : rankedColumns) {
      cursors.add(
          new ValueCursor(writeRanks(requireNonNull(dictionaries.get(column))), ColumnKind.LONG));
      kinds.add(ColumnKind.LONG);
    }
    transformRows(
        rows.batches(),
        batch -> {
          Column[] ranks = new Column[cursors.size()];
          for (int i = 0; i < ranks.length; i++) {
            ValueCursor cursor = cursors.get(i);
            LongColumn ids = (LongColumn) batch.column(rankedColumns.get(i));
            cursor.getValues().clear();
            for (int row = 0; row < batch.size(); row++) {
              cursor.appendValue(ids, row);
            }
            ranks[i] = cursor.getValues().column(0);
          }
          return batch.beside(inputCount, Batch.viewOf(batch.size(), ranks));
        });
  }

  /** A file with the dense rank of each of a dictionary's values, in the order of their ids. */
  private SpillFile writeRanks(SpillFile dictionary) {
    RunLengthEncoder ranks = new RunLengthEncoder(null);
    BatchSource byValue =
        sortByColumn(
                new Labels(dictionary.read(), 0, 1), List.of(ColumnKind.BYTES, ColumnKind.LONG), 0)
            .map(batch ->
                Batch.viewOf(
                    batch.size(), ranks.encode(batch.column(0), batch.size()), batch.column(1)));
    // Written out between the sorts, as they share one reservation.
    SpillFile unordered = workspace.spills().writeFile(RANK_AND_ID, byValue);
    SpillFile byId =
        workspace.spills().writeFile(RANK_AND_ID, sortByColumn(unordered.read(), RANK_AND_ID, 1));
    workspace.spills().delete(unordered);
    return byId;
  }

  private BatchSource sortByColumn(BatchSource input, List<ColumnKind> inputKinds, int column) {
    RowOrder order = new RowOrder(List.of(RowOrder.Key.rising(column)));
    return new SortedRows(input, inputKinds, order, workspace).batches();
  }

  /** Applies a function that gives {@link #kinds} to all rows in order, including the outlines'. */
  private void transformRows(BatchSource ownRows, UnaryOperator<Batch> function) {
    before = transformOutline(before, function);
    rows = SortedRows.writeInOrder(ownRows.map(function), List.copyOf(kinds), workspace);
    after = transformOutline(after, function);
  }

  private Batch transformOutline(Batch outline, UnaryOperator<Batch> function) {
    Batch gaps = outline.select(new int[] {outline.width() - 1});
    Batch result = new Batch(Stream.concat(kinds.stream(), Stream.of(ColumnKind.BYTES)).toList());
    result.append(function.apply(outline).beside(kinds.size(), gaps));
    return result;
  }
}
