package io.evenkeel.spark.interop;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.status.api.v1.ExecutorSummary;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;
import org.apache.spark.ui.UIUtils$;
import scala.Function0;
import scala.Tuple2;
import scala.xml.Unparsed;

/** Adds a page to the Spark UI, and reads what the UI knows of the application. */
public final class SparkUi {
  private SparkUi() {}

  public static boolean exists(SparkContext context) {
    return context.ui().isDefined();
  }

  /** Spark puts its own filters, and so its access control, before every page that is attached. */
  public static void attachTab(SparkContext context, String path, Supplier<String> html) {
    SparkUI ui = context.ui().get();
    SparkUITab tab =
        new SparkUITab(ui, path) {
          @SuppressWarnings({
            "MissingOverride",
            "UnusedMethod",
            "EffectivelyPrivate"
          }) // Not every line orders its tabs.
          public int displayOrder() {
            return Integer.MAX_VALUE;
          }
        };
    tab.attachPage(
        Line.page(request -> {
          Function0<Object> content = () -> Scala.seq(List.of(new Unparsed(html.get())));
          return Defaults.call(
              UIUtils$.MODULE$, "headerSparkPage", request, tab.name(), content, tab);
        }));
    ui.attachTab(tab);
  }

  public static Map<String, String> settings(SparkContext context) {
    return Stream.of(context.getConf().getAll()).collect(Collectors.toMap(Tuple2::_1, Tuple2::_2));
  }

  public static Map<String, Integer> coresByExecutor(SparkContext context) {
    return Scala.list(context.statusStore().executorList(true)).stream()
        .collect(Collectors.toMap(ExecutorSummary::id, ExecutorSummary::totalCores));
  }
}
