package cutcard.host;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A value in one of the runner's messages. The JDK has no JSON, and these are always valid. */
final class Json {
    private final Object value;

    private Json(Object value) {
        this.value = value;
    }

    static Json parse(String text) {
        return new Parser(text).value();
    }

    /** The field, or null if there is none. */
    @SuppressWarnings("unchecked")
    Json get(String key) {
        return ((Map<String, Json>) value).get(key);
    }

    @SuppressWarnings("unchecked")
    List<Json> list() {
        return (List<Json>) value;
    }

    String text() {
        return (String) value;
    }

    double number() {
        return (Double) value;
    }

    int integer() {
        return (int) number();
    }

    boolean isNull() {
        return value == null;
    }

    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.substring(0, Math.min(text.length(), 3000)).toCharArray()) {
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

        Json value() {
            if (skip('{')) {
                Map<String, Json> fields = new HashMap<>();
                while (!skip('}')) {
                    String key = value().text();
                    skip(':');
                    fields.put(key, value());
                    skip(',');
                }
                return new Json(fields);
            }
            if (skip('[')) {
                List<Json> items = new ArrayList<>();
                while (!skip(']')) {
                    items.add(value());
                    skip(',');
                }
                return new Json(items);
            }
            return new Json(skip('"') ? string() : word());
        }

        /** Escapes are left as they are: no text in these two games has any. */
        private String string() {
            int start = at;
            while (text.charAt(at) != '"') {
                at += text.charAt(at) == '\\' ? 2 : 1;
            }
            return text.substring(start, at++);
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
                    return Double.valueOf(word);
            }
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
