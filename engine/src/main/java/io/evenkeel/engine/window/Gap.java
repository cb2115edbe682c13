package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.BytesColumn;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What an outline leaves out just before one of its rows.
 *
 * @param peerGroups the runs of ties that cannot be told from the rows on either side
 * @param totals as {@link Adder#save} gives them
 */
record Gap(long rows, long peerGroups, List<BigInteger> totals) {
  void write(BytesColumn column, int row) {
    List<byte[]> digits = totals.stream().map(BigInteger::toByteArray).toList();
    int length = 2 * Long.BYTES + digits.stream().mapToInt(total -> 1 + total.length).sum();
    int offset = column.allocate(row, length);
    ByteBuffer fields =
        ByteBuffer.wrap(column.data(), offset, length).putLong(rows).putLong(peerGroups);
    digits.forEach(total -> fields.put((byte) total.length).put(total));
  }

  static Gap read(BytesColumn column, int row) {
    ByteBuffer fields = ByteBuffer.wrap(column.data(), column.offset(row), column.length(row));
    long rows = fields.getLong();
    long peerGroups = fields.getLong();
    List<BigInteger> totals = new ArrayList<>();
    while (fields.hasRemaining()) {
      byte[] digits = new byte[fields.get()];
      fields.get(digits);
      totals.add(new BigInteger(digits));
    }
    return new Gap(rows, peerGroups, totals);
  }
}
