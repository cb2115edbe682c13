/**
 * The doctor: says from Spark's listener events why each join was slow, and what would fix it.
 *
 * <p>{@code log} reads events into {@code history}. When a query ends, {@code run} lays its tasks
 * over its {@code plan}, {@code causes} judges them and asks {@code fix} for code, and only the
 * {@code diagnosis} is kept, which {@code report} writes out.
 */
package io.evenkeel.doctor;
