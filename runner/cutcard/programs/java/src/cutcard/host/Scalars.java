package cutcard.host;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/** The values that have no parts: numbers, text, truth and the constants of enums. */
final class Scalars {
    private static final int MOST_DIGITS = 1 << 15; // more are slow to read and to divide

    // These three are in step.
    static final String LETTERS = "IZJDFSBCV";
    static final List<Class<?>> PRIMITIVES =
            Arrays.asList(
                    int.class,
                    boolean.class,
                    long.class,
                    double.class,
                    float.class,
                    short.class,
                    byte.class,
                    char.class,
                    void.class);
    private static final List<Class<?>> BOXES =
            Arrays.asList(
                    Integer.class,
                    Boolean.class,
                    Long.class,
                    Double.class,
                    Float.class,
                    Short.class,
                    Byte.class,
                    Character.class,
                    Void.class);

    private Scalars() {}

    static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() ? BOXES.get(PRIMITIVES.indexOf(type)) : type;
    }

    static boolean has(Class<?> type) {
        return type == String.class
                || Enum.class.isAssignableFrom(type)
                || BOXES.contains(type)
                || type == BigInteger.class
                || type == BigDecimal.class;
    }

    static boolean holds(Object value) {
        return value == null || has(value.getClass());
    }

    static Class<?> typeOf(Object value) {
        return value instanceof Enum ? ((Enum<?>) value).getDeclaringClass() : value.getClass();
    }

    static String text(Object value) {
        return value instanceof Enum ? ((Enum<?>) value).name() : String.valueOf(value);
    }

    /** The opposite of `text`. Text is interned, since course code often compares it with ==. */
    @SuppressWarnings({"unchecked", "rawtypes"})
    static Object parse(Class<?> type, String text) {
        if (type == String.class) {
            return text.intern();
        }
        if (type.isEnum()) {
            return Enum.valueOf((Class) type, text);
        }
        if (text.length() <= MOST_DIGITS) {
            switch (type.getSimpleName()) {
                case "Integer":
                    return Integer.valueOf(text);
                case "Long":
                    return Long.valueOf(text);
                case "Double":
                    return Double.valueOf(text);
                case "Float":
                    return Float.valueOf(text);
                case "Short":
                    return Short.valueOf(text);
                case "Byte":
                    return Byte.valueOf(text);
                case "BigInteger":
                    return new BigInteger(text);
                default:
            }
            if (type == Boolean.class && (text.equals("true") || text.equals("false"))) {
                return Boolean.valueOf(text);
            }
            if (type == Character.class && text.length() == 1) {
                return text.charAt(0);
            }
            if (type == BigDecimal.class && Math.abs(new BigDecimal(text).scale()) < MOST_DIGITS) {
                return new BigDecimal(text);
            }
        }
        throw new IllegalArgumentException("that is no " + type.getSimpleName());
    }
}
