package io.evenkeel.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.doctor.history.SparkSettings;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class UiTabTest {
  private static final String MARKUP = "<img src=x onerror=document.write(7*191)>";
  private static final CountDownLatch PAGE_SEEN = new CountDownLatch(1);

  /** Stands in for a site's sign-in. A request names its user, or is the viewer's. */
  public static final class SignIn implements Filter {
    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      HttpServletRequest signedIn =
          new HttpServletRequestWrapper((HttpServletRequest) request) {
            @Override
            public String getRemoteUser() {
              return Objects.requireNonNullElse(getParameter("user"), "viewer");
            }
          };
      chain.doFilter(signedIn, response);
    }
  }

  @Test
  void theTabShowsASkewedJoinWhileItsSlowTaskRuns() throws Exception {
    Map<String, String> settings =
        Map.of(
            "spark.master",
            "local[2]",
            "spark.ui.enabled",
            "true",
            "spark.ui.port",
            "0",
            "spark.ui.filters",
            SignIn.class.getName(),
            "spark.acls.enable",
            "true",
            "spark.ui.view.acls",
            "viewer",
            "spark.evenkeel.mode",
            "observe",
            SparkSettings.BROADCAST,
            "-1",
            SparkSettings.COALESCE,
            "false",
            SparkSettings.PARTITIONS,
            "24");
    try (EmbeddedSpark spark = new EmbeddedSpark(EmbeddedSpark.withEvenkeel(settings))) {
      String tab = spark.session().sparkContext().uiWebUrl().get() + "/evenkeel/";
      CompletableFuture<Long> rows = CompletableFuture.supplyAsync(() -> heldJoin(spark.session()));
      try {
        awaitPageWith("still running", tab);
        assertThat(get(tab + "?user=stranger").statusCode()).isEqualTo(403);
        assertThat(Browser.open(tab, "ui-tab"))
            .contains(
                "BELOW_THRESHOLD",
                "still running",
                "WOULD_",
                "<svg",
                ">Executors</a>",
                "&lt;img src=x")
            .doesNotContain("<img src=\"x\"");
      } finally {
        PAGE_SEEN.countDown();
      }
      assertThat(rows.get()).isEqualTo(300_000);
    }
  }

  private static long heldJoin(SparkSession spark) {
    UDF1<Long, Boolean> hold = key -> key != 7 || PAGE_SEEN.await(5, TimeUnit.MINUTES);
    spark.udf().register("hold", hold, DataTypes.BooleanType);
    spark.sparkContext().setJobDescription("Nightly " + MARKUP);
    String query =
        """
        SELECT count(*), max(hash(note)), bool_and(hold(k))
        FROM (SELECT IF(id % 2 = 0, 7, id % 90000) AS k, xxhash64(id) AS note FROM range(0, 300000, 1, 4))
        JOIN range(0, 90000, 1, 2) ON k = id
        """;
    return spark.sql(query).first().getLong(0);
  }

  private static void awaitPageWith(String text, String url) throws Exception {
    for (int tries = 0; tries < 600 && !get(url).body().contains(text); tries++) {
      Thread.sleep(200);
    }
  }

  private static HttpResponse<String> get(String url) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
  }
}
