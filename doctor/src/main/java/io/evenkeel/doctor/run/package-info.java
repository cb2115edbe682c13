/** Lays a query's tasks over its plan: what each operator read and produced in each task. */
package io.evenkeel.doctor.run;
