/**
 * Finds from event logs the tables whose layout costs a workload time, and says how to change it.
 * Each {@link io.evenkeel.doctor.layout.Adviser} sees every query once, and keeps only sums.
 */
package io.evenkeel.doctor.layout;
