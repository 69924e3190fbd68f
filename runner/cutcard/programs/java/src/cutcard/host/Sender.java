package cutcard.host;

import java.io.*;
import java.security.SecureRandom;
import java.util.*;

/** Writes the engine's objects for one player. {@link Receiver} is the other side. */
final class Sender {
    static final int NULL = 0, INT = 1, TRUE = 2, FALSE = 3, SCALAR = 4, AGAIN = 5, OBJECT = 6;
    static final int OWN = 7, RIVAL = 8, RANDOM = 9, PRINTER = 10, SERIAL = 11;
    static final int LONG = 12, DOUBLE = 13;

    private static final int MOST_KEPT = 20_000; // objects, besides those of the latest call

    private final int seat;
    private Map<Object, Integer> numbers = new IdentityHashMap<>();
    private Map<Integer, Object> sent = new HashMap<>();
    private int count;

    // These last for one message.
    private Map<Object, Integer> written;
    private Map<Object, Integer> names; // of classes, and texts
    private Map<Object, Integer> lent;
    private Bytes out;

    Sender(int seat) {
        this.seat = seat;
    }

    /** Thrown with the name of the class, and then with each field on the way to it. */
    static final class Unsendable extends IOException {
        Unsendable(String what) {
            super(what);
        }
    }

    /** The first `lending` of the values are lent, with all that they hold. */
    byte[] message(List<Object> values, int lending) throws Exception {
        return new Deep<byte[]>() {
            @Override
            public byte[] call() throws Exception {
                return writeAll(values, lending);
            }
        }.run();
    }

    private byte[] writeAll(List<Object> values, int lending) throws Exception {
        out = new Bytes(new byte[0]);
        written = new IdentityHashMap<>();
        names = new HashMap<>();
        lent = Collections.emptyMap();
        out.put(values.size());
        out.put(lending);
        for (int index = 0; index < values.size(); index++) {
            write(values.get(index));
            lent = index + 1 == lending ? new IdentityHashMap<>(written) : lent;
        }
        // Both sides let go of the older objects, or those would fill the player's memory.
        boolean forgets = numbers.size() > written.size() + MOST_KEPT;
        out.put(forgets ? 1 : 0);
        if (forgets) {
            numbers = written;
            sent.keySet().retainAll(new HashSet<>(written.values()));
        }
        return out.written();
    }

    Object sentAs(int number) {
        return sent.get(number);
    }

    boolean isLent(Object value) {
        return lent.containsKey(value);
    }

    private void write(Object value) throws Exception {
        if (value == null) {
            out.put(NULL);
        } else if (value instanceof Integer) {
            out.put(INT).put((Integer) value);
        } else if (value instanceof Boolean) {
            out.put((Boolean) value ? TRUE : FALSE);
        } else if (value instanceof Long) {
            out.put(LONG).put((Long) value);
        } else if (value instanceof Double) {
            out.put(DOUBLE).put(Double.doubleToRawLongBits((Double) value));
        } else if (written.containsKey(value)) {
            out.put(AGAIN).put(written.get(value));
        } else if (Scalars.holds(value)) {
            out.put(SCALAR);
            writeShape(Shape.of(Scalars.typeOf(value)), 0);
            writeText(Scalars.text(value));
        } else if (value instanceof StandIn.Holder) {
            StandIn standIn = StandIn.of(value);
            out.put(standIn.seat.number == seat ? OWN : RIVAL).put(standIn.number);
            writeText(value.getClass().getName());
        } else if (value instanceof Random && Loader.isInTheJdk(value.getClass())) {
            // The player gets a generator of its own, since a copy would foretell the engine's.
            out.put(RANDOM).put(value instanceof SecureRandom ? 1 : 0);
        } else if (value == System.out || value == System.err) {
            out.put(PRINTER);
        } else {
            writeObject(value, Shape.of(value.getClass()));
        }
    }

    /** A text is spelt out only the first time. */
    private void writeText(String text) {
        if (isNew(text)) {
            out.put(text.length());
            for (char letter : text.toCharArray()) {
                out.put(letter);
            }
        }
    }

    private boolean isNew(Object name) {
        Integer known = names.putIfAbsent(name, names.size());
        out.put(known == null ? 0 : known + 1);
        return known == null;
    }

    private void writeShape(Shape shape, int fields) {
        if (isNew(shape)) {
            writeText(shape.type.getName());
            out.put(fields);
            for (int index = 0; index < fields; index++) {
                writeText(shape.names.get(index));
            }
        }
    }

    private void writeObject(Object value, Shape shape) throws Exception {
        Object order = Shape.orderOf(value);
        boolean hidesItsEnum =
                order == null && (value instanceof EnumMap || value instanceof EnumSet);
        if (!shape.isOpen || hidesItsEnum) {
            writeSerialized(value);
            return;
        }
        Integer number = numbers.get(value);
        if (number == null) {
            numbers.put(value, number = ++count);
            sent.put(number, value);
        }
        written.put(value, number);
        out.put(OBJECT).put(number);
        writeShape(shape, shape.fields.size());
        Object[] parts = shape.parts(value);
        out.put(parts.length);
        write(order == null ? Constants.keyOf(shape, value) : order);
        for (int index = 0; index < parts.length; index++) {
            try {
                write(parts[index]);
            } catch (Unsendable error) {
                if (index >= shape.fields.size() || error.getMessage().length() > 200) {
                    throw error;
                }
                String field = shape.type.getSimpleName() + "." + shape.names.get(index);
                throw new Unsendable(error.getMessage() + ", in " + field);
            }
        }
    }

    /** For the JDK's other classes, such as BitSet. Such bytes only ever go to a player. */
    private void writeSerialized(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
            stream.writeObject(value);
        } catch (NotSerializableException error) {
            boolean isLambda = error.getMessage().contains("$$Lambda");
            throw new Unsendable(isLambda ? "a lambda" : "a " + error.getMessage());
        }
        out.put(SERIAL).put(bytes.size());
        for (byte each : bytes.toByteArray()) {
            out.put(each & 0xff);
        }
    }
}
