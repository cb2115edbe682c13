package io.evenkeel.spark.interop;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.junit.jupiter.api.Test;

class DefaultsTest {
  @Test
  void anUnknownParameterNameIsRejected() {
    Map<String, Object> arguments =
        Map.of("clustering", Scala.seq(List.of(Expressions.integer(1))), "renamed", true);
    assertThatThrownBy(() -> Defaults.construct(ClusteredDistribution.class, arguments))
        .isInstanceOf(LinkageError.class)
        .hasMessageContaining("ClusteredDistribution has no parameter 'renamed'");
  }
}
