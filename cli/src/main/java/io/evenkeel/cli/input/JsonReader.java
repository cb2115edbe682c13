package io.evenkeel.cli.input;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.evenkeel.cli.console.UserError;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;

/** Reads objects that follow each other or stand in an array, however they are laid out. */
final class JsonReader implements RecordReader {
  private static final JsonFactory FACTORY =
      JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  @Override
  public void read(Path file, Sink sink) throws IOException {
    try (JsonParser parser = FACTORY.createParser(TextFiles.open(file))) {
      while (parser.nextToken() != null) {
        if (parser.currentToken() == JsonToken.START_ARRAY) {
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            readRecord(parser, sink);
          }
        } else {
          readRecord(parser, sink);
        }
      }
    } catch (JsonProcessingException e) {
      throw malformed(e.getLocation(), e);
    }
  }

  private static void readRecord(JsonParser parser, Sink sink) throws IOException {
    JsonLocation start = parser.currentTokenLocation();
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw new UserError(
          "line %d: expected an object, but found %s"
              .formatted(start.getLineNr(), parser.getText()));
    }
    try {
      sink.accept(object(parser), start.getLineNr());
    } catch (JsonProcessingException e) {
      // A record that is cut short is noticed only on the line of the next one.
      throw malformed(start, e);
    }
  }

  private static ObjectNode object(JsonParser parser) throws IOException {
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      object.set(name, value(parser));
    }
    return object;
  }

  private static ArrayNode array(JsonParser parser) throws IOException {
    ArrayNode array = JsonNodeFactory.instance.arrayNode();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      array.add(value(parser));
    }
    return array;
  }

  private static JsonNode value(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser);
      case START_ARRAY -> array(parser);
      case VALUE_STRING -> TextNode.valueOf(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> BooleanNode.valueOf(parser.getBooleanValue());
      case VALUE_NUMBER_INT -> BigIntegerNode.valueOf(parser.getBigIntegerValue());
      case VALUE_NUMBER_FLOAT ->
          StringUtils.containsAny(parser.getText(), 'e', 'E')
              ? DecimalNode.valueOf(parser.getDecimalValue())
              : new PlainDecimal(parser.getDecimalValue());
      default -> NullNode.instance;
    };
  }

  private static UserError malformed(JsonLocation record, JsonProcessingException e) {
    String reason = e.getOriginalMessage().replaceAll(" \\([^(]*\\[Source: .*|: enable `.*", "");
    if (record == null || e.getLocation() == null) {
      return new UserError(reason);
    }
    int noticed = e.getLocation().getLineNr();
    String later = noticed == record.getLineNr() ? "" : ", on line " + noticed;
    return new UserError("line " + record.getLineNr() + ": " + reason + later);
  }

  /** Jackson's own node spells 0.00000001 as 1E-8, which would make its column a DOUBLE. */
  private static final class PlainDecimal extends DecimalNode {
    private static final long serialVersionUID = 1;

    PlainDecimal(BigDecimal value) {
      super(value);
    }

    @Override
    public String asText() {
      return decimalValue().toPlainString();
    }
  }
}
