/** Finds the rows that can satisfy a join's inequalities, without testing all pairs. */
package io.evenkeel.engine.range;
