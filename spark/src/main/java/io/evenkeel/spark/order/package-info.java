/**
 * Makes AQE finish one side of a join before it starts the other, for which Spark has no API.
 *
 * <pre>
 * Join
 * :- Exchange                   is not started, since it has an unfinished stage below it
 * :  +- EvenkeelWait
 * :     :- Scan
 * :     +- EvenkeelGate         that stage
 * +- EvenkeelFirst              opens the gate when the stage below it is done
 *    +- Exchange
 * </pre>
 *
 * <p>AQE plans again after each stage, so as a rule these nodes are gone, and the held side has
 * been planned with what was measured, before the gate opens. It opens so that a query also goes on
 * when AQE keeps its old plan. Only a join's larger side waits for its smaller, so no wait is
 * circular.
 */
package io.evenkeel.spark.order;
