/**
 * Run-time filters: the keys of a join's finished side drop rows, row groups and partitions of the
 * other.
 */
package io.evenkeel.spark.filter;
