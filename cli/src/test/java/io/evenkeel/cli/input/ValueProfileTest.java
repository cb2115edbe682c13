package io.evenkeel.cli.input;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueProfileTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 -5 9223372036854775807                  | BIGINT        |
          9223372036854775808                       | DECIMAL(19,0) |
          1234567890123456789012345678901234567890  | STRING        | all its digits
          1.25 300                                  | DECIMAL(5,2)  |
          1.5e3 2 1e-7                              | DOUBLE        |
          1.5e3 12345678901234567                   | STRING        | all its digits
          12E3 1                                    | STRING        | '12E3'
          1 007                                     | STRING        | '007'
          1 1,234                                   | STRING        | '1,234'
          1,234 0,5                                 | DECIMAL(4,3)  | decimal comma
          1,5 2.5                                   | STRING        | '1,5'
          1.200 5                                   | DECIMAL(4,3)  | decimal point
          02-Jan-2024                               | STRING        | '02-Jan-2024'
          1 2 n/a                                   | STRING        | 'n/a'
          TRUE false                                | BOOLEAN       |
          2024-02-29                                | DATE          |
          2024-02-29 2023-02-29                     | STRING        | '2023-02-29'
          01/02/2024                                | STRING        | '01/02/2024'
          2024-02-29 2024-02-29T10:00:00            | TIMESTAMP_NTZ |
          2024-02-29T10:00:00Z                      | TIMESTAMP     |
          libc6 zlib 2048                           | STRING        |
          """)
  void choosesTheTypeThatLosesNothing(String fields, String type, String doubt) {
    ValueProfile profile = new ValueProfile();
    for (String field : fields.split(" ", -1)) {
      profile.addField(field, new Place(Path.of("t.csv"), 2));
    }

    assertThat(profile.type().sql()).isEqualTo(type);
    if (doubt == null) {
      assertThat(profile.doubt()).isEmpty();
    } else {
      assertThat(profile.doubt().orElseThrow()).contains(doubt);
    }
  }
}
