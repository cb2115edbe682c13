package io.evenkeel.cli.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.SharedSpark;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DigestTest extends SharedSpark {
  private static Digest digest(String sql) {
    return Digest.of(spark.session().sql(sql));
  }

  @Test
  void ignoresOrderAndPartitioningForEveryType() {
    String columns =
        """
        id, id, NULL, id > 3, CAST(id AS TINYINT), id / 3, CAST(id AS FLOAT), id * 1.5,
        CAST(id AS DECIMAL(5, 1)), binary(string(id)), CAST(id AS STRING) COLLATE UTF8_LCASE,
        timestamp_seconds(id), DATE '2024-01-01', make_interval(1), INTERVAL 1 DAY,
        parse_json(CAST(id AS STRING)), array(map(id, struct(id, NULL)))
        """;
    Digest digest = digest("SELECT " + columns + " FROM range(0, 50, 1, 1)");

    assertThat(digest.rows()).isEqualTo(50);
    assertThat(digest("SELECT " + columns + " FROM range(49, -1, -1, 4)")).isEqualTo(digest);
  }

  @Test
  void ignoresTheOrderOfMapEntries() {
    assertThat(digest("SELECT map(1, 2, 3, 4)")).isEqualTo(digest("SELECT map(3, 4, 1, 2)"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT 1, int(NULL)             | SELECT int(NULL), 1
          SELECT array(1, NULL)           | SELECT array(NULL, 1)
          SELECT array(1), array(2, 3)    | SELECT array(1, 2), array(3)
          SELECT string(NULL)             | SELECT ''
          SELECT 'a' COLLATE UTF8_LCASE   | SELECT 'A' COLLATE UTF8_LCASE
          SELECT map(1, 2, 3, 4)          | SELECT map(1, 4, 3, 2)
          SELECT parse_json('{"a":1}')    | SELECT parse_json('{"b":1}')
          SELECT double(NULL)             | SELECT 0D
          VALUES (1, 2), (3, 4)           | VALUES (1, 4), (3, 2)
          VALUES (1), (1)                 | VALUES (2), (2)
          """)
  void tellsApart(String one, String other) {
    assertThat(digest(one).checksumWithoutFloats())
        .isNotEqualTo(digest(other).checksumWithoutFloats());
  }

  @Test
  void onlyTheFullChecksumSeesNestedFloats() {
    Digest one = digest("SELECT 1, array(struct(0.1D))");
    Digest other = digest("SELECT 1, array(struct(0.2D))");

    assertThat(one.checksum()).isNotEqualTo(other.checksum());
    assertThat(one.checksumWithoutFloats()).isEqualTo(other.checksumWithoutFloats());
  }
}
