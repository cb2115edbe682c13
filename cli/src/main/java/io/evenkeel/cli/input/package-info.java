/**
 * The files behind {@code --table}. Spark reads Parquet and ORC in place. CSV and JSON are first
 * read whole by a strict parser, because Spark's readers check only the columns that a query uses,
 * cannot name a bad line, and guess types that lose digits.
 */
package io.evenkeel.cli.input;
