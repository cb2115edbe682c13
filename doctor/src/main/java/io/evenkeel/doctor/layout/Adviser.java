package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.run.QueryRun;
import java.util.List;
import java.util.function.Consumer;

/** Looks for one kind of change. Its memory follows the number of tables, and not of queries. */
interface Adviser {
  void observe(QueryRun query);

  /**
   * The changes that pay.
   *
   * @param notes is told why a change that would pay is not advised
   */
  List<Advice> advise(Tolerance tolerance, Consumer<String> notes);
}
