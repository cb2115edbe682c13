/**
 * Window functions over sorted rows.
 *
 * <p>Rows are taken a chunk at a time. Where a partition goes on beyond a chunk, in the same task
 * or in another, an <em>outline</em> stands for the rest: the few rows that a function can still
 * reach or pick, and the counts and sums of those between them. The outlines of neighbours join
 * into one.
 *
 * <pre>
 * rows      a b c d e f g | h i j k | l m n o p q
 * stretch   a (4) f g       h i j k   l m (3) q        for the middle chunk
 * </pre>
 */
package io.evenkeel.engine.window;
