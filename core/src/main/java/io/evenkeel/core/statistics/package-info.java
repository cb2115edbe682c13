/**
 * What an exchange learns about its rows. Each map task fills a {@link
 * io.evenkeel.core.statistics.MapCounter}, and the driver merges the summaries as they arrive.
 *
 * <p>These figures change speed, never rows. They may be stale, approximate or missing.
 */
package io.evenkeel.core.statistics;
