package io.evenkeel.cli.layout;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.input.Tables;
import io.evenkeel.cli.session.Scala;
import io.evenkeel.doctor.fix.Quoting;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser;

/**
 * Where a copy goes.
 *
 * @param path absolute
 * @param name its parts, of which there may be none
 */
public record Target(Optional<Path> path, List<String> name) {
  /** Checks all that can be checked without Spark. Either argument may be empty. */
  public static Target of(String path, String name) {
    if (path.isEmpty() && name.isEmpty()) {
      throw new UserError("say where the copy goes, with --to-path or for Iceberg --to-table");
    }
    return new Target(
        Optional.of(path).filter(given -> !given.isEmpty()).map(Target::newFolder),
        name.isEmpty() ? List.of() : nameParts(name));
  }

  static String sql(List<String> name) {
    return String.join(".", name.stream().map(Quoting::name).toList());
  }

  private static Path newFolder(String given) {
    if (given.matches("\\w+:/.*")) {
      // Only a rename can make a folder appear whole, and an object store has none.
      throw new UserError("--to-path takes a folder of this machine, and no URI: " + given);
    }
    Path path = Path.of(given).toAbsolutePath();
    String text = path.toString();
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      throw new UserError(given + " exists, and a copy replaces nothing");
    } else if (!Quoting.isQuotable(text)
        || !Tables.literal(text).equals(text)
        || text.matches(".*/\\.\\.(/.*)?")) {
      throw new UserError(
          "Spark would misread the path %s; leave out .., brackets, stars and semicolons"
              .formatted(path));
    }
    return path.normalize();
  }

  private static List<String> nameParts(String name) {
    try {
      List<String> parts = Scala.list(new CatalystSqlParser().parseMultipartIdentifier(name));
      if (!parts.stream().allMatch(Quoting::isQuotable)) {
        throw new UserError(name + " cannot be quoted safely");
      }
      return parts;
    } catch (Exception e) { // Scala throws checked exceptions that Java cannot see.
      throw new UserError("--to-table", e);
    }
  }
}
