/**
 * Evenkeel's public Java API: list hot keys, and salt a join. It needs the jar on the driver's
 * class path, but not {@code spark.sql.extensions}.
 */
package io.evenkeel.api;
