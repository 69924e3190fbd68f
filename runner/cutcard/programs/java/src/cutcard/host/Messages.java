package cutcard.host;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads the runner's messages, which are valid JSON with at most a space after , or :.
 *
 * <p>It works on bytes. A match is over before the JVM has warmed up, so a Reader and String's
 * methods would take longer than the player does.
 */
final class Messages {
    private final InputStream input = new FileInputStream(FileDescriptor.in);
    private byte[] bytes = new byte[1 << 16];
    private int at;
    private int end;

    /** The next message, or null if there are no more. */
    Json next() throws IOException {
        if (at == end) {
            at = end = 0;
        }
        while (end == 0 || bytes[end - 1] != '\n') {
            if (end == bytes.length) {
                bytes = Arrays.copyOf(bytes, 2 * end);
            }
            int count = input.read(bytes, end, Math.min(bytes.length - end, 1 << 13));
            if (count < 0) {
                return null;
            }
            end += count;
        }
        Json message = new Json(value());
        at++; // the end of the line
        return message;
    }

    private Object value() {
        switch (bytes[at]) {
            case '{':
                Map<String, Object> fields = new LinkedHashMap<>();
                while (hasMore('}')) {
                    String key = string();
                    at += bytes[at + 1] == ' ' ? 2 : 1; // the colon
                    fields.put(key, value());
                }
                return fields;
            case '[':
                List<Object> items = new ArrayList<>();
                while (hasMore(']')) {
                    items.add(value());
                }
                return items;
            case '"':
                return string();
            case 'n':
                at += "null".length();
                return null;
            case 't':
                at += "true".length();
                return true;
            case 'f':
                at += "false".length();
                return false;
            default:
                return number();
        }
    }

    /** Steps over a bracket or a comma, and says whether an item follows. */
    private boolean hasMore(char closing) {
        if (bytes[at++] == closing) {
            return false;
        }
        at += bytes[at] == ' ' ? 1 : 0;
        boolean isEmpty = bytes[at] == closing;
        at += isEmpty ? 1 : 0;
        return !isEmpty;
    }

    @SuppressWarnings("deprecation")
    private String string() {
        int start = ++at;
        boolean isPlain = true;
        for (byte each; (each = bytes[at]) != '"'; at += each == '\\' ? 2 : 1) {
            isPlain &= each > 0 && each != '\\';
        }
        int length = at++ - start;
        return isPlain
                ? new String(bytes, 0, start, length) // ASCII needs no decoder
                : unescaped(new String(bytes, start, length, StandardCharsets.UTF_8));
    }

    private static String unescaped(String text) {
        StringBuilder read = new StringBuilder();
        for (int index = 0; index < text.length(); ) {
            char letter = text.charAt(index++);
            if (letter == '\\') {
                letter = text.charAt(index++);
                if (letter == 'u') {
                    letter = (char) Integer.parseInt(text.substring(index, index + 4), 16);
                    index += 4;
                } else if ("bfnrt".indexOf(letter) >= 0) {
                    letter = "\b\f\n\r\t".charAt("bfnrt".indexOf(letter));
                }
            }
            read.append(letter);
        }
        return read.toString();
    }

    private Object number() {
        int start = at;
        int sign = bytes[at] == '-' ? -1 : 1;
        at += sign < 0 ? 1 : 0;
        long whole = 0;
        boolean isWhole = true;
        for (byte each; (each = bytes[at]) != ',' && each != ']' && each != '}'; at++) {
            isWhole &= each >= '0' && each <= '9';
            whole = 10 * whole + sign * (each - '0');
        }
        if (!isWhole || at - start > 18) {
            return Double.valueOf(new String(bytes, start, at - start, StandardCharsets.US_ASCII));
        }
        return whole == (int) whole ? (Object) (int) whole : (Object) whole;
    }
}
