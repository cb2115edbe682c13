package io.evenkeel.spark.interop;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.unsafe.Platform;
import scala.Product;
import scala.reflect.ClassTag;

/**
 * Scala's named and default arguments, for Java. Spark adds parameters with defaults from one line
 * to the next, which Scala callers never notice.
 */
final class Defaults {
  private Defaults() {}

  /** Whether the primary constructor has the parameter in this version of Spark. */
  static boolean hasParameter(Class<?> type, String name) {
    return Arrays.stream(primary(type).getParameters())
        .map(Parameter::getName)
        .anyMatch(name::equals);
  }

  /**
   * @throws LinkageError if the constructor has no parameter for a key of {@code named}
   */
  static <T> T construct(Class<T> type, Map<String, Object> named) {
    checkParameterNames(type, named);
    Constructor<?> constructor = primary(type);
    Parameter[] parameters = constructor.getParameters();
    Object[] arguments = new Object[parameters.length];
    try {
      for (int i = 0; i < arguments.length; i++) {
        if (named.containsKey(parameters[i].getName())) {
          arguments[i] = named.get(parameters[i].getName());
        } else if (parameters[i].getType() == ClassTag.class) {
          arguments[i] = Scala.classTag(Object.class);
        } else {
          arguments[i] =
              defaultOf(
                  companion(type),
                  Product.class.isAssignableFrom(type) ? "apply" : "$lessinit$greater",
                  i);
        }
      }
      return type.cast(constructor.newInstance(arguments));
    } catch (ReflectiveOperationException e) {
      throw failure(type.getName(), e);
    }
  }

  /** The node with some of its fields replaced, and with its tags. */
  static SparkPlan copy(SparkPlan node, Map<String, Object> named) {
    return node.makeCopy(fieldsOf(node, named).values().toArray());
  }

  /** A case class's fields by name, in order, with some of them replaced. */
  static Map<String, Object> fieldsOf(Product product, Map<String, Object> named) {
    checkParameterNames(product.getClass(), named);
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Parameter parameter : primary(product.getClass()).getParameters()) {
      fields.put(
          parameter.getName(),
          named.getOrDefault(parameter.getName(), product.productElement(fields.size())));
    }
    return fields;
  }

  /** Calls a method of a Scala object with its first arguments. */
  static Object call(Object module, String name, Object... first) {
    Method method =
        Arrays.stream(module.getClass().getMethods())
            .filter(candidate -> candidate.getName().equals(name))
            .findFirst()
            .orElseThrow();
    Object[] arguments = Arrays.copyOf(first, method.getParameterCount());
    try {
      for (int i = first.length; i < arguments.length; i++) {
        arguments[i] = defaultOf(module, name, i);
      }
      return method.invoke(module, arguments);
    } catch (ReflectiveOperationException e) {
      throw failure(name, e);
    }
  }

  /** A renamed parameter would otherwise take its default, which may turn a safety check off. */
  private static void checkParameterNames(Class<?> type, Map<String, Object> named) {
    for (String name : named.keySet()) {
      if (!hasParameter(type, name)) {
        throw new LinkageError(
            "The constructor of %s has no parameter '%s'".formatted(type.getName(), name));
      }
    }
  }

  private static Constructor<?> primary(Class<?> type) {
    return Arrays.stream(type.getConstructors())
        .max(Comparator.comparingInt(Constructor::getParameterCount))
        .orElseThrow();
  }

  private static Object companion(Class<?> type) throws ReflectiveOperationException {
    return Class.forName(type.getName() + "$", true, type.getClassLoader())
        .getField("MODULE$")
        .get(null);
  }

  private static Object defaultOf(Object module, String method, int parameter)
      throws ReflectiveOperationException {
    return module.getClass().getMethod(method + "$default$" + (parameter + 1)).invoke(module);
  }

  private static LinkageError failure(String callee, ReflectiveOperationException cause) {
    if (cause instanceof InvocationTargetException) {
      Platform.throwException(cause.getCause());
    }
    return new LinkageError("Could not call " + callee, cause);
  }
}
