/** The columnar exchange: its plan node, its map side and its statistics. */
package io.evenkeel.spark.exchange;
