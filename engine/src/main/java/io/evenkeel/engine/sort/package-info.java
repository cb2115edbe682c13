/** Puts rows in order: in memory, through spill files, and across tasks. */
package io.evenkeel.engine.sort;
