/** What the engine needs from its host to stay within a task's memory: a budget and a disk. */
package io.evenkeel.engine.memory;
