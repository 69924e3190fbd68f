package cutcard.host;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The constant pool of a class file, as in section 4.4 of the JVM's specification. */
final class Pool {
    static final int TEXT = 1, LONG = 5, DOUBLE = 6, CLASS = 7, STRING = 8;
    static final int METHOD = 10, INTERFACE_METHOD = 11, HANDLE = 15;
    private static final int NAME_AND_TYPE = 12;
    private static final int HEADER = 8; // bytes before the pool
    private static final int[] SIZES = { // by tag
        0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3
    };

    /** Each starts with its tag. A slot that is not used has no bytes. */
    final List<byte[]> entries = new ArrayList<>();

    /** Where the rest of the class file begins. */
    final int end;

    private final byte[] header;

    Pool(byte[] file) {
        header = Arrays.copyOf(file, HEADER);
        entries.add(new byte[0]);
        int at = HEADER + 2;
        while (entries.size() < index(file, HEADER)) {
            int tag = file[at];
            int size = SIZES[tag] + (tag == TEXT ? index(file, at + 1) : 0);
            entries.add(Arrays.copyOfRange(file, at, at += size));
            if (tag == LONG || tag == DOUBLE) {
                entries.add(new byte[0]);
            }
        }
        end = at;
    }

    static int index(byte[] bytes, int at) {
        return (bytes[at] & 0xff) << 8 | bytes[at + 1] & 0xff;
    }

    static void setIndex(byte[] bytes, int at, int index) {
        bytes[at] = (byte) (index >> 8);
        bytes[at + 1] = (byte) index;
    }

    int tag(int index) {
        return index < entries.size() && entries.get(index).length > 0 ? entries.get(index)[0] : 0;
    }

    /** A text, with a letter for each byte, or a name such as java/lang/Math.random()D. */
    String show(int index) {
        int tag = tag(index);
        byte[] entry = tag == 0 ? null : entries.get(index);
        switch (tag) {
            case TEXT:
                return new String(entry, 3, entry.length - 3, StandardCharsets.ISO_8859_1);
            case CLASS:
                return show(index(entry, 1));
            case METHOD:
            case INTERFACE_METHOD:
                return show(index(entry, 1)) + "." + show(index(entry, 3));
            case NAME_AND_TYPE:
                return show(index(entry, 1)) + show(index(entry, 3));
            default:
                return "";
        }
    }

    /** The opposite of `show`. */
    void setText(int index, String bytes) {
        byte[] entry = ("\1\0\0" + bytes).getBytes(StandardCharsets.ISO_8859_1);
        setIndex(entry, 1, bytes.length());
        entries.set(index, entry);
    }

    int addText(String text) throws IOException {
        ByteArrayOutputStream entry = new ByteArrayOutputStream();
        entry.write(TEXT);
        new DataOutputStream(entry).writeUTF(text);
        entries.add(entry.toByteArray());
        return entries.size() - 1;
    }

    int addClass(String name) throws IOException {
        return add(CLASS, addText(name.replace('.', '/')));
    }

    int addMethod(String owner, String name, String type) throws IOException {
        return add(METHOD, addClass(owner), add(NAME_AND_TYPE, addText(name), addText(type)));
    }

    int add(int tag, int... indexes) {
        byte[] entry = new byte[SIZES[tag]];
        entry[0] = (byte) tag;
        for (int number = 0; number < indexes.length; number++) {
            setIndex(entry, 1 + 2 * number, indexes[number]);
        }
        entries.add(entry);
        return entries.size() - 1;
    }

    /** The whole class file. */
    byte[] followedBy(byte[] rest) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(header);
        new DataOutputStream(file).writeShort(entries.size());
        for (byte[] entry : entries) {
            file.write(entry);
        }
        file.write(rest);
        return file.toByteArray();
    }
}
