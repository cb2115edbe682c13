package io.evenkeel.cli.layout;

/**
 * A path through every cell of a grid that only ever steps to a neighbour, so that any stretch of
 * it lies in a small box. The method is John Skilling's, from "Programming the Hilbert curve".
 */
final class HilbertCurve {
  private HilbertCurve() {}

  /**
   * How far along the path a cell is.
   *
   * @param cell a coordinate of that many bits on each axis, with at most 63 bits in all. It is
   *     overwritten
   */
  static long position(int[] cell, int bits) {
    // From the coarsest level down, undo the turn and the mirroring of the block that holds it.
    for (int level = bits - 1; level > 0; level--) {
      int finerBits = (1 << level) - 1;
      for (int axis = 0; axis < cell.length; axis++) {
        if ((cell[axis] >> level & 1) == 1) {
          cell[0] ^= finerBits;
        } else {
          int differences = (cell[0] ^ cell[axis]) & finerBits;
          cell[0] ^= differences;
          cell[axis] ^= differences;
        }
      }
    }
    // Interleaved, the bits are now the Gray code of the position.
    long position = 0;
    for (int level = bits - 1; level >= 0; level--) {
      for (int coordinate : cell) {
        position = position << 1 | ((position ^ (coordinate >> level)) & 1);
      }
    }
    return position;
  }
}
