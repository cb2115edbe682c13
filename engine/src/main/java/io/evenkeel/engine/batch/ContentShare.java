package io.evenkeel.engine.batch;

import io.evenkeel.core.plan.Share;
import io.evenkeel.core.statistics.KeyPrint;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one {@link Share} of a stream's rows. Tasks that see the rows in different orders still
 * take each exactly once between them, because a row's share depends on its values alone.
 *
 * <p>That cannot separate identical rows, which is what a frequent key's rows are if the key is all
 * that they hold. Those are dealt out in turn, which is safe as it does not matter which is which.
 */
public final class ContentShare implements BatchSource {

  private final BatchSource source;
  private final Share share;
  private final RowHasher rowHasher;
  private final RowHasher keyHasher;
  private final long[] dealtKeys;
  private final Batch out;
  private int[] chosen = new int[0];

  /** One copy of each row that is dealt out, and how often it has come. */
  private final Batch dealtRows;

  private long[] turns = new long[0];

  public static BatchSource of(BatchSource source, KeyedSchema schema, Share share) {
    return share.count() == 1 ? source : new ContentShare(source, schema, share);
  }

  public ContentShare(BatchSource source, KeyedSchema schema, Share share) {
    this.source = source;
    this.share = share;
    rowHasher = RowHasher.ofWholeRows(schema.kinds().size(), RowHasher.SHARING_SEED);
    keyHasher = schema.keyPrintHasher();
    boolean keyOnly = schema.keys().stream().distinct().count() == schema.kinds().size();
    dealtKeys =
        share.frequentKeys().stream().filter(key -> keyOnly).mapToLong(key -> key).toArray();
    dealtRows = schema.newBatch();
    out = schema.newBatch();
  }

  @Override
  public @Nullable Batch next() {
    for (Batch batch = source.next(); batch != null; batch = source.next()) {
      int count = choose(batch);
      if (count > 0) {
        out.clear();
        out.appendSelected(batch, chosen, 0, count);
        return out;
      }
    }
    return null;
  }

  private int choose(Batch batch) {
    if (chosen.length < batch.size()) {
      chosen = new int[batch.size()];
    }
    long[] rowHashes = rowHasher.hash(batch);
    long[] keyHashes = dealtKeys.length == 0 ? rowHashes : keyHasher.hash(batch);
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      int owner =
          isDealt(keyHashes[row])
              ? (int) (nextTurn(batch, row) % share.count())
              : RowHasher.bucket(rowHashes[row], share.count());
      chosen[count] = row;
      count += owner == share.index() ? 1 : 0;
    }
    return count;
  }

  private boolean isDealt(long keyHash) {
    for (long print : dealtKeys) {
      if (KeyPrint.matches(print, keyHash)) {
        return true;
      }
    }
    return false;
  }

  /** Rows are compared in full, since two keys may share a print. */
  private long nextTurn(Batch batch, int row) {
    int dealt = 0;
    while (dealt < dealtRows.size() && !dealtRows.rowEquals(dealt, batch, row)) {
      dealt++;
    }
    if (dealt == dealtRows.size()) {
      dealtRows.append(batch, row, 1);
      turns = Arrays.copyOf(turns, dealt + 1);
    }
    return turns[dealt]++;
  }
}
