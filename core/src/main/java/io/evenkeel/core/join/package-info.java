/** What a join emits, in terms that the planner and the engine share. */
package io.evenkeel.core.join;
