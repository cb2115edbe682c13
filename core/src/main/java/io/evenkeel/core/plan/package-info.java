/**
 * The planner: statistics in, a layout of tasks out. {@link io.evenkeel.core.plan.StagePlanner} is
 * the way in.
 *
 * <p>Whatever the statistics say, each matching pair meets in exactly one task and each judged row
 * is judged once. Wrong statistics only make the tasks uneven.
 */
package io.evenkeel.core.plan;
