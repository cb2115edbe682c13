package io.evenkeel.doctor.log;

import static io.evenkeel.doctor.FakeLog.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MetricSieveTest {
  private static final List<String> LABELS =
      List.of(
          "records read",
          "records read twice",
          "duration",
          "a}b",
          "{",
          "},{\"ID\":1,\"Name\":\"x\"",
          "é",
          "");

  private final ObjectMapper mapper = new ObjectMapper();

  @Test
  void itLeavesValidJsonWithEveryWantedMetric() throws IOException {
    int cut = 0;
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      List<Object> metrics = new ArrayList<>();
      for (int id = random.nextInt(8); id > 0; id--) {
        String text = LABELS.get(random.nextInt(LABELS.size()));
        Object update = random.nextInt(4) == 0 ? List.of(object("ID", text), object("a", 1)) : text;
        metrics.add(
            object("ID", id, "Name", LABELS.get(random.nextInt(LABELS.size())), "Update", update));
      }
      byte[] bytes = mapper.writeValueAsBytes(object("Accumulables", metrics, "Host", "h"));
      JsonNode whole = mapper.readTree(bytes);
      JsonNode sifted =
          mapper.readTree(bytes, 0, MetricSieve.OF_TASKS.sift(bytes, 0, bytes.length));

      assertThat(wanted(sifted)).as("seed %s", seed).isEqualTo(wanted(whole));
      assertThat(sifted.get("Host").asText()).isEqualTo("h");
      cut += metrics.size() - sifted.get("Accumulables").size();
    }
    assertThat(cut).isPositive();
  }

  private static List<JsonNode> wanted(JsonNode event) {
    return event
        .get("Accumulables")
        .valueStream()
        .filter(metric -> metric.get("Name").asText().equals("records read"))
        .toList();
  }
}
