package io.evenkeel.cli.input;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import io.evenkeel.cli.console.UserError;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What the records of a table hold at one path: objects, arrays or plain values, never a mix. */
final class Shape {
  private final Format format;
  private final String path;
  private final Map<String, Shape> fields = new LinkedHashMap<>();
  private final Map<String, String> namesByLowerCase = new HashMap<>();
  private final ValueProfile values = new ValueProfile();
  private @Nullable Shape element;
  private @Nullable String form;

  /** The shape of whole records. */
  Shape(Format format) {
    this(format, "");
  }

  private Shape(Format format, String path) {
    this.format = format;
    this.path = path;
  }

  /** Takes note of {@code node}, and copies it with every plain value as text, digit for digit. */
  void addAndCopy(JsonNode node, Place place, JsonGenerator copy) throws IOException {
    if (node.isNull()) {
      copy.writeNull();
    } else if (node.isObject()) {
      expect("an object", place);
      copy.writeStartObject();
      for (Map.Entry<String, JsonNode> entry : node.properties()) {
        copy.writeFieldName(entry.getKey());
        field(entry.getKey(), place).addAndCopy(entry.getValue(), place, copy);
      }
      copy.writeEndObject();
    } else if (node.isArray()) {
      expect("an array", place);
      Shape items = element == null ? new Shape(format, path + "[]") : element;
      element = items;
      copy.writeStartArray();
      for (JsonNode item : node) {
        items.addAndCopy(item, place, copy);
      }
      copy.writeEndArray();
    } else {
      expect("a plain value", place);
      if (format == Format.CSV) {
        values.addField(node.asText(), place);
      } else {
        values.addJson(node, place);
      }
      copy.writeString(node.asText());
    }
  }

  /** Makes sure of a field that no record may have. */
  void declare(String name) {
    fields.computeIfAbsent(name, this::newField);
  }

  /** The type, with that of plain values chosen by {@code plainType}. */
  DataType type(Function<ValueProfile, DataType> plainType) {
    if (element != null) {
      return DataTypes.createArrayType(element.type(plainType));
    }
    if (fields.isEmpty()) {
      return plainType.apply(values);
    }
    StructType struct = new StructType();
    for (Map.Entry<String, Shape> field : fields.entrySet()) {
      struct = struct.add(field.getKey(), field.getValue().type(plainType));
    }
    return struct;
  }

  boolean hasDecimalCommas(String name) {
    Shape field = fields.get(name);
    return field != null && field.values.hasDecimalCommas();
  }

  /** Passes on each doubtful reading, with the path to which it applies. */
  void forEachDoubt(BiConsumer<String, String> action) {
    values.doubt().ifPresent(doubt -> action.accept(path, doubt));
    fields.values().forEach(field -> field.forEachDoubt(action));
    if (element != null) {
      element.forEachDoubt(action);
    }
  }

  private Shape field(String name, Place place) {
    Shape known = fields.get(name);
    if (known != null) {
      return known;
    }
    String other = namesByLowerCase.putIfAbsent(name.toLowerCase(Locale.ROOT), name);
    if (other != null) {
      throw new UserError(
          "line %d: SQL cannot tell the key '%s' from '%s'".formatted(place.line(), name, other));
    }
    return fields.computeIfAbsent(name, this::newField);
  }

  private Shape newField(String name) {
    return new Shape(format, path.isEmpty() ? name : path + "." + name);
  }

  private void expect(String found, Place place) {
    if (form != null && !form.equals(found)) {
      throw new UserError(
          "line %d: %s is %s, but was %s before".formatted(place.line(), path, found, form));
    }
    form = found;
  }
}
