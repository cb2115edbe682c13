package io.evenkeel;

import java.util.ResourceBundle;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;
import scala.util.Properties;

/**
 * The class that {@code spark.sql.extensions} names.
 *
 * <p>Spark catches few errors from an extension, and a jar on the wrong Spark or Java must not fail
 * a job. So this class is compiled for Java 8, and loads the rest by reflection.
 */
public final class EvenkeelExtension implements SparkSessionExtensionsProvider {

  private static final String INSTALLER = "io.evenkeel.spark.Installer";

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    String sparkVersion = org.apache.spark.package$.MODULE$.SPARK_VERSION();
    String needed =
        "evenkeel-spark" + line(sparkVersion) + "_" + line(Properties.versionNumberString());
    String ours = ResourceBundle.getBundle("io.evenkeel.build").getString("artifact");
    if (!ours.equals(needed)) {
      warn("this jar is " + ours + ", and Spark " + sparkVersion + " needs " + needed);
      return BoxedUnit.UNIT;
    }
    try {
      Class.forName(INSTALLER)
          .getMethod("install", SparkSessionExtensions.class)
          .invoke(null, extensions);
    } catch (ReflectiveOperationException | LinkageError e) {
      warn("it could not be loaded: " + (e.getCause() == null ? e : e.getCause()));
    }
    return BoxedUnit.UNIT;
  }

  private static String line(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }

  private static void warn(String cause) {
    LoggerFactory.getLogger(EvenkeelExtension.class)
        .warn("Evenkeel leaves all plans alone, because {}.", cause);
  }
}
