package io.evenkeel.spark.interop;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.CodegenObjectFactoryMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeAndComment;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprValue;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;

/** The parts of Spark's code generator that take Scala functions and default arguments. */
public final class Codegen {
  /** Inlined code cannot be split, and must stay far below the 64 KB that a method may have. */
  private static final int MAX_INLINED_PARTS = 100;

  private Codegen() {}

  /** Declares a field of the generated class, and returns its name. */
  public static String field(CodegenContext context, String type, String name) {
    return field(context, type, name, field -> "");
  }

  /**
   * @param initializer makes the statement that sets the field, from the field's name
   */
  public static String field(
      CodegenContext context, String type, String name, UnaryOperator<String> initializer) {
    return context.addMutableState(type, name, initializer::apply, true, true);
  }

  /** Declares a method without arguments, and returns the name to call it by. */
  public static String method(CodegenContext context, String returnType, String name, String body) {
    String method = context.freshName(name);
    return context.addNewFunction(
        method,
        "private %s %s() throws java.io.IOException {%n%s%n}".formatted(returnType, method, body),
        false);
  }

  /** An expression that gives the object in generated code. It is serialized with the tasks. */
  public static String reference(CodegenContext context, String name, Object value) {
    return context.addReferenceObj(name, value, null);
  }

  /** A value whose code is run only where a parent first needs it. */
  public static ExprCode value(String code, ExprValue isNull, ExprValue value) {
    return new ExprCode(
        new CodeBlock(Scala.seq(List.of(code)), Scala.seq(List.of())), isNull, value);
  }

  /** Evaluates an expression that is bound to the given variables. */
  public static ExprCode evaluate(CodegenContext context, List<ExprCode> input, Expression bound) {
    use(context, input);
    return bound.genCode(context);
  }

  /** Some values, which are in local variables of their own once the code has run. */
  public record Evaluated(String code, List<ExprCode> values) {}

  /** Like {@link #evaluate}, but what the expressions share is computed once. */
  public static Evaluated evaluateAll(
      CodegenContext context, List<ExprCode> input, List<Expression> bound) {
    use(context, input);
    var shared =
        context
            .subexpressionEliminationForWholeStageCodegen(
                Scala.seq(SQLConf.get().subexpressionEliminationEnabled() ? bound : List.of()))
            .states();
    StringBuilder code =
        new StringBuilder(context.evaluateSubExprEliminationState(shared.values()));
    List<ExprCode> results =
        Scala.list(
            context.withSubExprEliminationExprs(
                shared,
                () -> Scala.seq(bound.stream().map(value -> value.genCode(context)).toList())));
    List<ExprCode> values = new ArrayList<>();
    for (int i = 0; i < bound.size(); i++) {
      DataType type = bound.get(i).dataType();
      ExprCode result = results.get(i);
      String isNull = context.freshName("isNull");
      String value = context.freshName("value");
      code.append(
          "%s%nboolean %s = %s;%n%s %s = %s;%n"
              .formatted(
                  result.code(),
                  isNull,
                  result.isNull(),
                  CodeGenerator.javaType(type),
                  value,
                  result.value()));
      values.add(ExprCode.apply(JavaCode.isNullVariable(isNull), JavaCode.variable(value, type)));
    }
    return new Evaluated(code.toString(), values);
  }

  /** Like {@link #evaluate}, but gives an {@code UnsafeRow} with the value as its one field. */
  public static ExprCode evaluateAsRow(
      CodegenContext context, List<ExprCode> input, Expression bound) {
    use(context, input);
    return GenerateUnsafeProjection.createCode(context, Scala.seq(List.of(bound)), false);
  }

  /**
   * Compiles a class that implements an interface with the given methods, and makes one instance.
   *
   * @return empty if it does not compile, or the JIT compiler would refuse so large a method
   */
  public static <T> Optional<T> compile(CodegenContext context, Class<T> type, String methods) {
    String source =
        """
        public Object generate(Object[] references) {
          return new Kernel(references);
        }
        class Kernel implements %s {
          private Object[] references;
          %s
          public Kernel(Object[] references) {
            this.references = references;
            %s
          }
          %s
          %s
        }
        """
            .formatted(
                type.getName(),
                context.declareMutableStates(),
                context.initMutableStates(),
                methods,
                context.emitExtraCode() + context.declareAddedFunctions());
    return orFallBack(() ->
            CodeGenerator.compile(new CodeAndComment(source, context.getPlaceHolderToComments())))
        .filter(compiled ->
            compiled._2().maxMethodCodeSize() <= CodeGenerator.DEFAULT_JVM_HUGE_METHOD_LIMIT())
        .map(compiled ->
            type.cast(compiled._1().generate(Scala.list(context.references()).toArray())));
  }

  /** Empty where Spark would interpret instead: if it is told to, or the code does not compile. */
  static <T> Optional<T> orFallBack(Callable<T> compilation) {
    Object mode = SQLConf.get().codegenFactoryMode();
    try {
      return mode.equals(CodegenObjectFactoryMode.NO_CODEGEN())
          ? Optional.empty()
          : Optional.of(compilation.call());
    } catch (Exception e) {
      if (mode.equals(CodegenObjectFactoryMode.CODEGEN_ONLY())) {
        Platform.throwException(e);
      }
      return Optional.empty();
    }
  }

  /** Whether the expressions can be generated inline, where there is no row for them to read. */
  public static boolean canInline(List<? extends Expression> expressions) {
    List<Expression> parts = expressions.stream().flatMap(Plans::parts).toList();
    return parts.size() <= MAX_INLINED_PARTS
        && parts.stream()
            .noneMatch(part -> part instanceof CodegenFallback || !part.deterministic());
  }

  private static void use(CodegenContext context, List<ExprCode> input) {
    context.INPUT_ROW_$eq(null);
    context.currentVars_$eq(Scala.seq(input));
  }
}
