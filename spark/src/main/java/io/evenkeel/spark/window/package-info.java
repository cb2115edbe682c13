/** Window functions on our exchange and sort, with skewed partitions cut by their order. */
package io.evenkeel.spark.window;
