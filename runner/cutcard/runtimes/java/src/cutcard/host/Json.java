package cutcard.host;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A value in one of the runner's messages. The JDK has no JSON, and these are always valid. */
final class Json {
    final Object value; // as lists, maps and boxed values

    private Json(Object value) {
        this.value = value;
    }

    static Json parse(String text) {
        return new Json(new Parser(text).value());
    }

    /** The field, or null if there is none. */
    Json get(String key) {
        return fields().containsKey(key) ? new Json(fields().get(key)) : null;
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

    private static final class Parser {
        private final String text;
        private int at;

        Parser(String text) {
            this.text = text;
        }

        Object value() {
            if (skip('{')) {
                Map<String, Object> fields = new LinkedHashMap<>();
                while (!skip('}')) {
                    String key = (String) value();
                    skip(':');
                    fields.put(key, value());
                    skip(',');
                }
                return fields;
            }
            if (skip('[')) {
                List<Object> items = new ArrayList<>();
                while (!skip(']')) {
                    items.add(value());
                    skip(',');
                }
                return items;
            }
            return skip('"') ? string() : word();
        }

        private String string() {
            StringBuilder read = new StringBuilder();
            for (char letter; (letter = text.charAt(at++)) != '"'; ) {
                read.append(letter == '\\' ? escaped() : letter);
            }
            return read.toString();
        }

        private char escaped() {
            char letter = text.charAt(at++);
            if (letter == 'u') {
                at += 4;
                return (char) Integer.parseInt(text.substring(at - 4, at), 16);
            }
            int known = "bfnrt".indexOf(letter);
            return known < 0 ? letter : "\b\f\n\r\t".charAt(known);
        }

        private Object word() {
            int start = at;
            while (",]} ".indexOf(text.charAt(at)) < 0) {
                at++;
            }
            String word = text.substring(start, at);
            switch (word) {
                case "null":
                    return null;
                case "true":
                case "false":
                    return Boolean.valueOf(word);
                default:
                    return number(word);
            }
        }

        private static Object number(String word) {
            boolean whole = word.indexOf('.') < 0 && word.indexOf('e') < 0 && word.length() < 19;
            if (!whole) {
                return Double.valueOf(word);
            }
            long number = Long.parseLong(word);
            return number == (int) number ? (Object) (int) number : (Object) number;
        }

        private boolean skip(char mark) {
            while (text.charAt(at) == ' ') {
                at++;
            }
            boolean found = text.charAt(at) == mark;
            at += found ? 1 : 0;
            return found;
        }
    }
}
