/** A physical plan as the event log has it: a tree of names, printed text and metric ids. */
package io.evenkeel.doctor.plan;
