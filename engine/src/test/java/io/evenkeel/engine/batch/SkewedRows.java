package io.evenkeel.engine.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Rows of a key, an id and a payload of any length, which starts with the id. The input batches are
 * small, so a large output batch is the fault of the operator under test.
 */
public record SkewedRows(int rowCount, IntUnaryOperator keyOfId, IntUnaryOperator lengthOfId) {
  public static final int KEY = 0;
  public static final int ID = 1;
  public static final int PAYLOAD = 2;
  public static final List<ColumnKind> KINDS =
      List.of(ColumnKind.LONG, ColumnKind.LONG, ColumnKind.BYTES);

  /** One row in 500 has 100 KB and the key 1. The others have 8 bytes and the key 0. */
  public static SkewedRows createClustered(int rowCount) {
    return new SkewedRows(
        rowCount, id -> id % 500 == 0 ? 1 : 0, id -> id % 500 == 0 ? 100_000 : Long.BYTES);
  }

  public BatchSource openSource() {
    Batch batch = new Batch(KINDS);
    int[] nextId = {0};
    return () -> {
      batch.clear();
      while (nextId[0] < rowCount && batch.usedBytes() < 100_000) {
        int id = nextId[0]++;
        int row = batch.size();
        batch.ensureCapacity(row + 1);
        ((LongColumn) batch.column(KEY)).set(row, keyOfId.applyAsInt(id));
        ((LongColumn) batch.column(ID)).set(row, id);
        byte[] payload = new byte[lengthOfId.applyAsInt(id)];
        Words.put(payload, 0, id);
        ((BytesColumn) batch.column(PAYLOAD)).set(row, payload, 0, payload.length);
        batch.setSize(row + 1);
        if (batch.size() == Batch.TARGET_ROWS) {
          break;
        }
      }
      return batch.size() == 0 ? null : batch;
    };
  }

  /**
   * The ids in a column of payloads, with -1 for NULL. Asserts each payload's length, and that only
   * a batch of one row exceeds {@code maxBatchBytes}.
   */
  public List<Integer> readPayloadIds(BatchSource batches, int column, long maxBatchBytes) {
    List<Integer> ids = new ArrayList<>();
    for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
      assertThat(batch.size()).isBetween(1, Batch.TARGET_ROWS);
      if (batch.size() > 1) {
        assertThat(batch.usedBytes()).isLessThanOrEqualTo(maxBatchBytes);
      }
      BytesColumn payloads = (BytesColumn) batch.column(column);
      for (int row = 0; row < batch.size(); row++) {
        int id = payloads.isNull(row) ? -1 : (int) Words.get(payloads.data(), payloads.offset(row));
        if (id >= 0 && payloads.length(row) != lengthOfId.applyAsInt(id)) {
          throw new AssertionError("id %d has length %d".formatted(id, payloads.length(row)));
        }
        ids.add(id);
      }
    }
    return ids;
  }
}
