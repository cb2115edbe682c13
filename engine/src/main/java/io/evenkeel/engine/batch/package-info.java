/**
 * Column batches: how rows are held, hashed, cut into partitions and written as bytes.
 *
 * <p>There are two kinds of column, whatever the SQL types, so every kernel is a plain loop over
 * primitive arrays and none needs generated code.
 */
package io.evenkeel.engine.batch;
