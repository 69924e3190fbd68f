package cutcard.host;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A call's arguments in a few words, for a student who has to find out why it failed. */
final class Shown {
    private static final int MOST_PARTS = 20, LONGEST = 400;

    private Shown() {}

    static String all(List<?> values, int depth) throws ReflectiveOperationException {
        List<String> parts = new ArrayList<>();
        for (Object value : values.subList(0, Math.min(values.size(), MOST_PARTS))) {
            parts.add(one(value, depth));
        }
        return String.join(", ", parts) + (values.size() > MOST_PARTS ? ", ..." : "");
    }

    private static String one(Object value, int depth) throws ReflectiveOperationException {
        if (Scalars.holds(value)) {
            return cut(value instanceof String ? "\"" + value + "\"" : Scalars.text(value));
        }
        Shape shape = Shape.of(value.getClass());
        Class<?> describer = shape.type.getMethod("toString").getDeclaringClass();
        if (!shape.hasItems && describer != Object.class) {
            try {
                return cut(value.toString());
            } catch (RuntimeException error) {
                // It may need the agents, which these copies lack.
            }
        }
        if (depth == 0) {
            return "...";
        }
        List<Object> parts = Arrays.asList(shape.parts(value));
        if (shape.hasItems) {
            String items = all(parts.subList(shape.fields.size(), parts.size()), depth - 1);
            return cut(shape.isMap ? "{" + items + "}" : "[" + items + "]");
        }
        List<String> fields = new ArrayList<>();
        for (int index = 0; index < parts.size(); index++) {
            fields.add(shape.names.get(index) + "=" + one(parts.get(index), depth - 1));
        }
        return cut(shape.type.getSimpleName() + "(" + String.join(", ", fields) + ")");
    }

    private static String cut(String text) {
        return text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text;
    }
}
