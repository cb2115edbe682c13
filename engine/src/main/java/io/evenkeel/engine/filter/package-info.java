/** Sets of join keys, by which rows that cannot match are dropped early. */
package io.evenkeel.engine.filter;
