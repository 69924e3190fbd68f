package cutcard.host;

import java.io.*;
import java.util.*;

/** Reads what {@link Sender} wrote. An object that comes again is brought up to date. */
final class Receiver {
    /** A copy of one of the engine's objects. */
    static final class Copy {
        final int number;
        final Object value;
        Object[] parts = {}; // as they came

        Copy(int number, Object value) {
            this.number = number;
            this.value = value;
        }
    }

    /** Which of our class's fields each of the engine's is, since a student may have edited it. */
    private static final class Layout {
        Shape shape;
        int[] places;
    }

    final Map<Object, Copy> copies = new IdentityHashMap<>();
    final List<Copy> lent = new ArrayList<>();

    private final Map<Integer, Object> agents; // null if the values are only to be shown
    private final Map<String, Object> rivals = new HashMap<>();
    private Map<Integer, Copy> kept = new HashMap<>();

    // These last for one message.
    private Map<Integer, Copy> received;
    private List<Object> names;
    private List<Copy> keyed; // by keys that may not have had all their parts yet
    private Bytes in;

    Receiver(Map<Integer, Object> agents) {
        this.agents = agents;
    }

    List<Object> values(byte[] message) throws Exception {
        return new Deep<List<Object>>() {
            @Override
            public List<Object> call() throws Exception {
                return readAll(message);
            }
        }.run();
    }

    private List<Object> readAll(byte[] message) throws Exception {
        in = new Bytes(message);
        received = new LinkedHashMap<>();
        names = new ArrayList<>();
        keyed = new ArrayList<>();
        lent.clear();
        List<Object> values = new ArrayList<>();
        for (int count = in.next(), lending = in.next(); values.size() < count; ) {
            values.add(read());
            if (values.size() == lending) {
                lent.addAll(received.values());
            }
        }
        for (Copy copy : keyed) {
            Shape.of(copy.value.getClass()).fill(copy.value, copy.parts);
        }
        if (in.next() == 1) {
            kept = received;
            copies.clear();
            for (Copy copy : kept.values()) {
                copies.put(copy.value, copy);
            }
        }
        return values;
    }

    private Object read() throws Exception {
        int tag = in.next();
        switch (tag) {
            case Sender.NULL:
                return null;
            case Sender.INT:
                return in.next();
            case Sender.LONG:
                return in.nextLong();
            case Sender.DOUBLE:
                return Double.longBitsToDouble(in.nextLong());
            case Sender.TRUE:
            case Sender.FALSE:
                return tag == Sender.TRUE;
            case Sender.SCALAR:
                return Scalars.parse(readLayout().shape.type, readText());
            case Sender.AGAIN:
                return received.get(in.next()).value;
            case Sender.OBJECT:
                return readObject(in.next(), readLayout(), in.next(), read());
            case Sender.OWN:
            case Sender.RIVAL:
                return agent(tag == Sender.OWN, in.next(), readText());
            case Sender.RANDOM:
                boolean isSecure = in.next() == 1;
                return agents == null
                        ? null
                        : isSecure ? Chance.newSecureRandom() : new Chance.Seeded();
            case Sender.PRINTER:
                return System.out;
            default:
                byte[] bytes = new byte[in.next()];
                for (int index = 0; index < bytes.length; index++) {
                    bytes[index] = (byte) in.next();
                }
                return new Serialized(bytes).readObject();
        }
    }

    private Object agent(boolean isOwn, int number, String type) throws Exception {
        if (isOwn || agents == null) {
            return agents == null ? null : agents.get(number);
        }
        if (!rivals.containsKey(type + " " + number)) {
            rivals.put(type + " " + number, Allocator.bare(Loader.find(type)));
        }
        return rivals.get(type + " " + number);
    }

    private String readText() {
        int known = in.next() - 1;
        if (known >= 0) {
            return (String) names.get(known);
        }
        char[] letters = new char[in.next()];
        for (int index = 0; index < letters.length; index++) {
            letters[index] = (char) in.next();
        }
        names.add(new String(letters));
        return (String) names.get(names.size() - 1);
    }

    private Layout readLayout() throws ClassNotFoundException {
        int known = in.next() - 1;
        if (known >= 0) {
            return (Layout) names.get(known);
        }
        Layout layout = new Layout();
        names.add(layout);
        layout.shape = Shape.of(Loader.find(readText()));
        layout.places = new int[in.next()];
        for (int index = 0; index < layout.places.length; index++) {
            layout.places[index] = layout.shape.names.indexOf(readText());
        }
        return layout;
    }

    /** `about` is a constant's key, or else what a collection is ordered by. */
    private Object readObject(int number, Layout layout, int size, Object about) throws Exception {
        Shape shape = layout.shape;
        Copy copy = shape.isFixed ? null : keep(number, whereToPut(number, shape, size, about));
        int fields = shape.fields.size(), items = size - layout.places.length;
        boolean isEdited = copy != null && fields > layout.places.length;
        Object[] parts =
                Arrays.copyOf(isEdited ? shape.parts(copy.value) : new Object[0], fields + items);
        for (int place : layout.places) {
            Object part = read();
            if (place >= 0) {
                parts[place] = part;
            }
        }
        for (int index = fields; index < parts.length; index++) {
            parts[index] = read();
        }
        if (copy == null) {
            copy = keep(number, shape.made(parts));
        } else {
            fill(copy, parts, items > 0 && !Scalars.holds(parts[fields]));
        }
        copy.parts = parts;
        return copy.value;
    }

    private Object whereToPut(int number, Shape shape, int size, Object about) throws Exception {
        if (kept.containsKey(number)) {
            return kept.get(number).value;
        }
        if (about instanceof String && agents != null) {
            Loader.find(Constants.holderOf((String) about));
            Object constant = Constants.find(shape, (String) about);
            if (constant != null) {
                return constant;
            }
        }
        return shape.blank(size, about instanceof String ? null : about);
    }

    private Copy keep(int number, Object value) {
        Copy copy = kept.get(number);
        if (copy == null || copy.value != value) {
            copies.remove(copy == null ? null : copy.value);
            kept.put(number, copy = new Copy(number, value));
            copies.put(value, copy);
        }
        received.put(number, copy);
        return copy;
    }

    private void fill(Copy copy, Object[] parts, boolean holdsObjects) throws Exception {
        Object whole = copy.value;
        boolean isKeyed =
                whole instanceof Map || whole instanceof Set || whole instanceof PriorityQueue;
        try {
            Shape.of(whole.getClass()).fill(whole, parts);
        } catch (RuntimeException error) {
            if (!isKeyed || !holdsObjects) {
                throw error;
            }
        }
        if (isKeyed && holdsObjects) {
            keyed.add(copy);
        }
    }

    private static final class Serialized extends ObjectInputStream {
        Serialized(byte[] bytes) throws IOException {
            super(new ByteArrayInputStream(bytes));
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
            return Loader.find(type.getName());
        }
    }
}
