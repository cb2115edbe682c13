/** What the events say has happened: queries with their plans, stages and tasks. */
package io.evenkeel.doctor.history;
