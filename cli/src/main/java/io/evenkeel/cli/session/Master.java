package io.evenkeel.cli.session;

import io.evenkeel.EvenkeelExtension;
import io.evenkeel.cli.console.UserError;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a command's tasks run: in its own JVM, or on a standalone cluster. */
public final class Master {
  private static final String DRIVER_HOST = "spark.driver.host";
  private static final int CONNECT_MILLIS = 5000;

  private final String url;
  private final @Nullable InetSocketAddress address;

  /** Fails at once if no master listens there. Spark would keep trying for a minute. */
  public Master(String url) {
    this.url = url;
    Matcher standalone = Pattern.compile("spark://([^/,]+):(\\d{1,5})").matcher(url);
    if (standalone.matches()) {
      address = reach(standalone.group(1), Integer.parseInt(standalone.group(2)));
    } else if (url.matches("local(\\[(\\*|[1-9]\\d*)])?")) {
      address = null;
    } else {
      throw new UserError(
          "--master is '%s', but must be local[N] or spark://HOST:PORT".formatted(url));
    }
  }

  /** Tasks on other machines would read and write their own disks in place of this one's. */
  public void checkSharesFiles(String need) {
    if (isElsewhere()) {
      throw new UserError(
          "%s needs this machine's files, which %s cannot see; name a shared path in the script"
              .formatted(need, url));
    }
  }

  /** The user's settings, and those that it takes to run there. */
  public Map<String, String> settings(Map<String, String> given) {
    Map<String, String> settings = new HashMap<>(given);
    settings.putIfAbsent("spark.master", url);
    if (isElsewhere()) {
      if (!given.containsKey(DRIVER_HOST)) {
        throw new UserError(
            "%s must reach this machine; give its address with --conf %s=ADDRESS"
                .formatted(url, DRIVER_HOST));
      }
      settings.putIfAbsent("spark.driver.bindAddress", given.get(DRIVER_HOST));
    } else if (address != null) {
      // Spark's tasks do not deserialize on another patch release, so the executors use ours.
      settings.putIfAbsent("spark.executor.extraClassPath", System.getProperty("java.class.path"));
    }
    if (address != null) {
      settings.merge(
          "spark.jars",
          jarOf(EvenkeelExtension.class) + "," + jarOf(Master.class),
          (theirs, ours) -> theirs + "," + ours);
    }
    return settings;
  }

  private boolean isElsewhere() {
    return address != null && !address.getAddress().isLoopbackAddress();
  }

  private InetSocketAddress reach(String host, int port) {
    try (Socket socket = new Socket()) {
      InetSocketAddress master = new InetSocketAddress(host, port);
      socket.connect(master, CONNECT_MILLIS);
      return master;
    } catch (IOException | IllegalArgumentException e) {
      throw new UserError("no master answers at " + url, e);
    }
  }

  private static String jarOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation().toString();
  }
}
