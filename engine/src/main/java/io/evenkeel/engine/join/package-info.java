/**
 * The hash join of one task. {@link io.evenkeel.engine.join.HashJoin} is the way in, and describes
 * the phases.
 */
package io.evenkeel.engine.join;
