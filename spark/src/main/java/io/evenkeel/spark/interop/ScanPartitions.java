package io.evenkeel.spark.interop;

import java.lang.reflect.Method;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.Partition;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition;
import scala.collection.Seq;

/** Takes the partitions of a scan's RDD apart, into units that can be read on their own. */
public final class ScanPartitions {
  /** Takes no partition apart. */
  public static final ScanPartitions UNKNOWN = new ScanPartitions(() -> new Partition[0], List::of);

  private final Supplier<Partition[]> partitions;
  private final Function<Partition, List<?>> unitsOf;

  private ScanPartitions(Supplier<Partition[]> partitions, Function<Partition, List<?>> unitsOf) {
    this.partitions = partitions;
    this.unitsOf = unitsOf;
  }

  /** Empty if the node is no scan, or does not know its partitions until a subquery has run. */
  public static Optional<ScanPartitions> of(SparkPlan node) {
    boolean isScan = node instanceof FileSourceScanExec || node instanceof BatchScanExec;
    if (!isScan || !node.subqueries().isEmpty()) {
      return Optional.empty();
    }
    // A skewed partition has many units, and is asked for them once for each slice.
    IdentityHashMap<Partition, List<?>> units = new IdentityHashMap<>();
    return Optional.of(
        new ScanPartitions(
            () -> rowsOf(node).partitions(),
            partition -> units.computeIfAbsent(partition, whole -> takeApart(whole, node))));
  }

  /** For each partition, a figure for each unit that is in proportion to its size. */
  public List<long[]> sizes() {
    return Stream.of(partitions.get())
        .map(unitsOf)
        .map(units -> units.stream().mapToLong(ScanPartitions::sizeOf).toArray())
        .toList();
  }

  /** A partition of only the units {@code [from, to)}, or empty if there are none. */
  public Optional<Partition> part(Partition whole, int from, int to) {
    List<?> units = unitsOf.apply(whole);
    if (from >= units.size()) {
      return Optional.empty();
    } else if (from == 0 && to >= units.size()) {
      return Optional.of(whole);
    }
    List<?> taken = units.subList(from, Math.min(to, units.size()));
    return Optional.of(
        whole instanceof FilePartition
            ? new FilePartition(whole.index(), taken.toArray(PartitionedFile[]::new))
            : Defaults.construct(
                DataSourceRDDPartition.class,
                Map.of("index", whole.index(), "inputPartitions", Scala.seq(taken))));
  }

  private static RDD<?> rowsOf(SparkPlan scan) {
    return scan instanceof FileSourceScanExec files
        ? files.inputRDD()
        : ((BatchScanExec) scan).inputRDD();
  }

  private static List<?> takeApart(Partition partition, SparkPlan scan) {
    if (partition instanceof FilePartition files) {
      return Stream.of(files.files()).flatMap(file -> split(file, scan)).toList();
    }
    // From Spark 4.2, a partition of this kind holds just one of the source's.
    return partition instanceof DataSourceRDDPartition
            && call(partition, "inputPartitions").orElse(null) instanceof Seq<?> parts
        ? Scala.list(parts)
        : List.of(partition);
  }

  /** As Spark splits the files of a table that has no buckets. */
  private static Stream<PartitionedFile> split(PartitionedFile file, SparkPlan scan) {
    long step = Math.max(1, scan.conf().filesMaxPartitionBytes());
    if (!(scan instanceof FileSourceScanExec files
        && file.length() > step
        && files.fileConstantMetadataColumns().isEmpty()
        && files
            .relation()
            .fileFormat()
            .isSplitable(
                files.relation().sparkSession(), files.relation().options(), file.toPath()))) {
      return Stream.of(file);
    }
    return LongStream.iterate(0, offset -> offset < file.length(), offset -> offset + step)
        .mapToObj(offset ->
            Map.<String, Object>of(
                "start", file.start() + offset, "length", Math.min(step, file.length() - offset)))
        .map(range -> Defaults.construct(PartitionedFile.class, Defaults.fieldsOf(file, range)));
  }

  /** Spark's interface tells no size, but Iceberg's partitions do. Others count as equal. */
  private static long sizeOf(Object unit) {
    return unit instanceof PartitionedFile file
        ? file.length()
        : (Long)
            call(unit, "taskGroup").flatMap(group -> call(group, "estimatedRowsCount")).orElse(1L);
  }

  private static Optional<Object> call(Object target, String method) {
    try {
      Method found = target.getClass().getMethod(method);
      // Its class need not be public.
      found.setAccessible(true);
      return Optional.ofNullable(found.invoke(target));
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }
}
