package io.evenkeel.engine.window;

import java.io.Serializable;

/** The rows around the current one that an aggregate sees. Both edges are included. */
public record Frame(Edge start, Edge end) implements Serializable {
  public static final Frame WHOLE = new Frame(Edge.PARTITION, Edge.PARTITION);

  /** What an edge follows. */
  public enum Anchor {
    PARTITION,
    /**
     * The rows that are tied with the current one. A frame that starts with them ends with them.
     */
    PEERS,
    ROW
  }

  /**
   * @param offset from the current row, where that is the anchor
   */
  public record Edge(Anchor anchor, int offset) implements Serializable {
    public static final Edge PARTITION = new Edge(Anchor.PARTITION, 0);
    public static final Edge PEERS = new Edge(Anchor.PEERS, 0);

    public static Edge rows(int offset) {
      return new Edge(Anchor.ROW, offset);
    }
  }

  /** Whether it starts where a group of rows does, and so may hold any number of them. */
  public boolean isCumulative() {
    return start.anchor() != Anchor.ROW;
  }

  int firstRow(Stretch stretch, int row) {
    return switch (start.anchor()) {
      case PARTITION -> stretch.partitionStart(row);
      case PEERS -> stretch.peersStart(row);
      case ROW -> stretch.withinPartition(row, start.offset());
    };
  }

  /** The row after its last. */
  int endRow(Stretch stretch, int row) {
    return switch (end.anchor()) {
      case PARTITION -> stretch.partitionEnd(row);
      case PEERS -> stretch.peersEnd(row);
      case ROW -> stretch.withinPartition(row, end.offset() + 1);
    };
  }
}
