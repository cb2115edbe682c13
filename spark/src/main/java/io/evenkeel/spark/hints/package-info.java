/** Join hints: Spark's own, and the {@code SKEW} and {@code RANGE_JOIN} hints of Databricks. */
package io.evenkeel.spark.hints;
