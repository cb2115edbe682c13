/**
 * The few RDDs from which exchanges and joins are put together. An element is valid only until its
 * iterator is next asked, as with Spark's own rows.
 */
package io.evenkeel.spark.rdd;
