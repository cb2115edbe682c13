/** Merges rows before a join's shuffle, where the operators above the join cannot tell. */
package io.evenkeel.spark.combine;
