/**
 * Hot keys on request: the query that lists them, the SQL function that offers it, and the rewrite
 * that salts a join. All of it works on logical plans and yields only Spark's own operators, so
 * {@code io.evenkeel.api} can use it in a session without the extension.
 */
package io.evenkeel.spark.hotkeys;
