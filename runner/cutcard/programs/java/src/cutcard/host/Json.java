package cutcard.host;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A value in one of the runner's messages. The JDK has no JSON. */
final class Json {
    final Object value; // as lists, maps and boxed values

    Json(Object value) {
        this.value = value;
    }

    /** The field, or null if there is none. */
    Json get(String key) {
        Map<String, Object> fields = fields();
        Object field = fields.get(key);
        return field != null || fields.containsKey(key) ? new Json(field) : null;
    }

    @SuppressWarnings("unchecked")
    Map<String, Object> fields() {
        return (Map<String, Object>) value;
    }

    List<Json> list() {
        List<Json> items = new ArrayList<>();
        for (Object item : (List<?>) value) {
            items.add(new Json(item));
        }
        return items;
    }

    String text() {
        return (String) value;
    }

    double number() {
        return ((Number) value).doubleValue();
    }

    int integer() {
        return (int) number();
    }

    /** An answer. What JSON cannot hold becomes its text, and so is most likely invalid. */
    static String write(Object answer) {
        if (answer == null || answer instanceof Boolean || answer instanceof Number) {
            return String.valueOf(answer);
        }
        List<String> parts = new ArrayList<>();
        if (answer instanceof Map) {
            for (Map.Entry<?, ?> field : ((Map<?, ?>) answer).entrySet()) {
                parts.add(quoteAll(String.valueOf(field.getKey())) + ":" + write(field.getValue()));
            }
            return "{" + String.join(",", parts) + "}";
        }
        if (answer instanceof Iterable) {
            for (Object item : (Iterable<?>) answer) {
                parts.add(write(item));
            }
        } else if (answer.getClass().isArray()) {
            for (int index = 0; index < Array.getLength(answer); index++) {
                parts.add(write(Array.get(answer, index)));
            }
        } else {
            return quoteAll(answer.toString());
        }
        return "[" + String.join(",", parts) + "]";
    }

    /** The start of a name or a message. */
    static String quote(String text) {
        return quoteAll(text.substring(0, Math.min(text.length(), 3000)));
    }

    private static String quoteAll(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            if (letter < ' ' || letter > '~' || letter == '"' || letter == '\\') {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | letter).substring(1));
            } else {
                quoted.append(letter);
            }
        }
        return quoted.append('"').toString();
    }
}
