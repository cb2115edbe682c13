package io.evenkeel.spark.aggregate;

import io.evenkeel.spark.interop.Codegen;
import io.evenkeel.spark.interop.Codegen.Evaluated;
import io.evenkeel.spark.interop.Expressions;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;

/** Generates an aggregate of sorted rows, which keeps the current group in fields. */
final class GroupCode {
  private final CodegenContext context;
  private final GroupExpressions group;

  /** Stand-ins for the keys, since a row of input has the keys' own attributes. */
  private final List<Attribute> heldKeys;

  private final List<ExprCode> keyFields;
  private final List<ExprCode> bufferFields;
  private final String isOpen;
  private final String close;

  /**
   * @param emit gives the code that hands on a row of results
   */
  GroupCode(CodegenContext context, GroupExpressions group, Function<List<ExprCode>, String> emit) {
    this.context = context;
    this.group = group;
    heldKeys = group.keys().stream().map(Attribute::newInstance).toList();
    keyFields = heldKeys.stream().map(this::field).toList();
    bufferFields = group.buffers().stream().map(this::field).toList();
    isOpen = Codegen.field(context, "boolean", "isOpen");
    Evaluated finished = evaluate(group.finishedValues(), group.buffers(), bufferFields);
    Evaluated results =
        evaluate(
            group.results(),
            concat(group.keys(), group.finishedAttributes()),
            concat(keyFields, finished.values()));
    close =
        Codegen.method(
            context,
            "void",
            "closeGroup",
            "%s = false;%n%s%n%s%n%s"
                .formatted(isOpen, finished.code(), results.code(), emit.apply(results.values())));
  }

  /** Emits the last group, if the condition holds. It is empty or ends in {@code &&}. */
  String finish(String condition) {
    return "if (%s %s) %s();".formatted(condition, isOpen, close);
  }

  /** The row's values must have been evaluated. */
  String add(List<ExprCode> row) {
    List<Attribute> attributes = concat(concat(group.buffers(), heldKeys), group.input());
    List<ExprCode> variables = concat(concat(bufferFields, keyFields), row);
    Evaluated sameKey = evaluate(List.of(isSameKey()), attributes, variables);
    return """
    if (%1$s) {
      %2$s
      if (!%3$s) %4$s();
    }
    if (!%1$s) {
      %1$s = true;
      %5$s
      %6$s
    }
    %7$s
    """
        .formatted(
            isOpen,
            sameKey.code(),
            sameKey.values().get(0).value(),
            close,
            assign(keyFields, group.keys(), attributes, variables),
            assign(bufferFields, group.initialValues(), attributes, variables),
            assign(bufferFields, group.updates(), attributes, variables));
  }

  private Expression isSameKey() {
    return IntStream.range(0, heldKeys.size())
        .<Expression>mapToObj(i -> new EqualNullSafe(heldKeys.get(i), group.keys().get(i)))
        .reduce(And::new)
        .orElseThrow();
  }

  /** No field changes before all values are known. */
  private String assign(
      List<ExprCode> fields,
      List<? extends Expression> values,
      List<Attribute> attributes,
      List<ExprCode> variables) {
    Evaluated evaluated = evaluate(values, attributes, variables);
    StringBuilder code = new StringBuilder(evaluated.code());
    for (int i = 0; i < fields.size(); i++) {
      ExprCode field = fields.get(i);
      ExprCode value = evaluated.values().get(i);
      String type = CodeGenerator.javaType(values.get(i).dataType());
      code.append("%s = %s;%n".formatted(field.isNull(), value.isNull()))
          .append(
              CodeGenerator.isPrimitiveType(type)
                  ? "%s = %s;%n".formatted(field.value(), value.value())
                  // A new string or nested value points into a batch that will be overwritten.
                  // Spark passes some values to methods unchecked, so a NULL must be null.
                  : "if (%1$s) %2$s = null; else if (%2$s != %3$s) %2$s = (%4$s) InternalRow.copyValue(%3$s);%n"
                      .formatted(value.isNull(), field.value(), value.value(), type));
    }
    return code.toString();
  }

  private Evaluated evaluate(
      List<? extends Expression> values, List<Attribute> attributes, List<ExprCode> variables) {
    return Codegen.evaluateAll(
        context,
        variables,
        values.stream().map(value -> Expressions.bind(value, attributes)).toList());
  }

  private ExprCode field(Attribute held) {
    return ExprCode.apply(
        JavaCode.isNullGlobal(Codegen.field(context, "boolean", "isNull")),
        JavaCode.global(
            Codegen.field(context, CodeGenerator.javaType(held.dataType()), "held"),
            held.dataType()));
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
