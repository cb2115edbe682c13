/**
 * Broadcasts by real sizes: a side that turns out small is broadcast, and one that turns out huge
 * is not.
 */
package io.evenkeel.spark.broadcast;
