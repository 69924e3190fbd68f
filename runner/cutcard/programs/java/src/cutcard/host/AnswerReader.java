package cutcard.host;

import java.lang.reflect.*;
import java.util.*;

/**
 * Reads what {@link AnswerWriter} wrote. It comes from a player, so any of it may be forged. It
 * makes only scalars, arrays, the JDK's usual collections and the classes in `returns`.
 */
final class AnswerReader {
    static final Object NOTHING = new Object();
    private static final int MOST_ALIKE = 256; // keys with one hash

    /** The game may be to blame, since `returns` lacks a class that is wanted or given. */
    private static final class Unlisted extends RuntimeException {
        Unlisted(Class<?> type) {
            super(type.getName());
        }
    }

    private final RemoteSeat seat;
    private Object answer;
    private Map<?, ?> fields = Collections.emptyMap();
    private List<?> changes = Collections.emptyList();

    AnswerReader(RemoteSeat seat, String text) {
        this.seat = seat;
        try {
            AnswerWriter.checkSize(0, AnswerWriter.MOST_BYTES - text.length());
            answer = Messages.parse(text);
            List<?> whole = answer instanceof List ? (List<?>) answer : Collections.emptyList();
            if (whole.size() == 2 && whole.get(0).equals("unreadable")) {
                String why =
                        "seat " + seat.number + " could not load its arguments: " + whole.get(1);
                throw Referee.fail(why, seat.number);
            }
            boolean isAgent = whole.size() == 5 && whole.get(0).equals("object");
            if (isAgent || whole.size() == 4 && whole.get(1) instanceof Map) {
                Map<?, ?> extra = (Map<?, ?>) whole.get(isAgent ? 4 : 1);
                fields = Objects.requireNonNull((Map<?, ?>) extra.get("fields"));
                changes = Objects.requireNonNull((List<?>) extra.get("lent"));
                answer = whole.get(3);
            }
        } catch (RuntimeException | StackOverflowError error) {
            throw refusal(error);
        }
    }

    Object answer(Type type) {
        try {
            return read(answer, type, 0);
        } catch (Exception | LinkageError error) {
            throw refusal(error);
        }
    }

    void changeWhatIsLent() {
        try {
            for (Object change : changes) {
                Object lent = seat.sender.sentAs((Integer) ((List<?>) change).get(0));
                Shape shape = Shape.of(lent.getClass());
                if (seat.sender.isLent(lent) && Constants.keyOf(shape, lent) == null) {
                    List<?> now = (List<?>) ((List<?>) change).get(1);
                    shape.fill(lent, parts(shape, (List<?>) now.get(2), shape.type, 0));
                }
            }
        } catch (Exception | LinkageError error) {
            throw refusal(error);
        }
    }

    /** NOTHING if it has not changed, or if it cannot come back and so stays with the player. */
    Object field(String name, Type type) {
        try {
            return fields.containsKey(name) ? read(fields.get(name), type, 0) : NOTHING;
        } catch (Exception | LinkageError error) {
            return NOTHING;
        }
    }

    private Error refusal(Throwable error) {
        if (error instanceof Unlisted) {
            String why = "seat %d's answer needs %s. If that is fair, add %2$s to `returns`";
            return Referee.fail(String.format(why, seat.number, error.getMessage()), seat.number);
        }
        String why = "it is not well formed";
        if (error instanceof InvocationTargetException) {
            why = "its constructor refuses it: " + error.getCause();
        }
        return Referee.end(
                "expel", seat.number, error instanceof Refusal ? error.getMessage() : why);
    }

    private Object read(Object written, Type wanted, int depth) throws Exception {
        AnswerWriter.checkSize(depth, 0);
        Class<?> expected = raw(wanted);
        Object value = written instanceof List ? build((List<?>) written, wanted, depth) : written;
        if (written instanceof Map || value == null && expected.isPrimitive()) {
            throw mismatch("null", expected);
        }
        if (value != null && !Scalars.boxed(expected).isInstance(value)) {
            throw mismatch(value.getClass().getName(), expected);
        }
        return value instanceof String ? ((String) value).intern() : value;
    }

    private Object build(List<?> written, Type wanted, int depth) throws Exception {
        Class<?> expected = Scalars.boxed(raw(wanted));
        if (written.get(0).equals("object")) {
            Object agent = seat.agent((Integer) written.get(1));
            if (agent == null
                    && !Loader.isInTheJdk(expected)
                    && !expected.isArray()
                    && !mayComeBack(expected)) {
                throw new Unlisted(expected);
            }
            if (agent == null) {
                throw mismatch((String) ((List<?>) written.get(2)).get(0), expected);
            }
            return agent;
        }
        if (written.get(0).equals("same")) {
            Object key = written.get(1);
            Object own =
                    key instanceof Integer
                            ? seat.sender.sentAs((Integer) key)
                            : Constants.find(
                                    Shape.of(named(written.get(2), expected)), (String) key);
            return own == null ? read(written.get(3), wanted, depth + 1) : own;
        }
        Class<?> type = named(written.get(1), expected);
        if (Scalars.has(type)) {
            return Scalars.parse(type, (String) written.get(2));
        }
        Shape shape = Shape.of(type);
        boolean isUsual =
                type.isArray() || shape.hasItems && type.getName().startsWith("java.util.");
        if (!isUsual && !(shape.isOpen && Referee.lists("returns", type))) {
            throw new Unlisted(type);
        }
        Object[] parts = parts(shape, (List<?>) written.get(2), wanted, depth);
        if (shape.isFixed) {
            return shape.made(parts);
        }
        boolean isOfEnums = EnumMap.class == type || EnumSet.class.isAssignableFrom(type);
        Object order = isOfEnums && parts.length > 0 ? (Enum<?>) parts[0] : null;
        if (isOfEnums && order == null && raw(argument(wanted, 0)).isEnum()) {
            order = raw(argument(wanted, 0)).getEnumConstants()[0];
        }
        Object value = shape.blank(parts.length, order);
        shape.fill(value, parts);
        return value;
    }

    /** The class is not initialized, so none of its code runs before it is known to be wanted. */
    private static Class<?> named(Object name, Class<?> expected) {
        try {
            Class<?> type = Loader.findWritten((String) name);
            if (expected.isAssignableFrom(type)) {
                return type;
            }
        } catch (ClassNotFoundException onlyTheStudents) {
            // It is refused as any other is.
        }
        throw mismatch((String) name, expected);
    }

    /** Whether `returns` has a class that would do, so that the student had a choice. */
    private static boolean mayComeBack(Class<?> expected) throws ClassNotFoundException {
        for (Class<?> loaded : Loader.LOADED.toArray(new Class<?>[0])) {
            if (expected.isAssignableFrom(loaded) && Referee.lists("returns", loaded)) {
                return true;
            }
        }
        return expected.isEnum();
    }

    private Object[] parts(Shape shape, List<?> written, Type wanted, int depth) throws Exception {
        List<Object> parts = new ArrayList<>();
        if (!shape.hasItems || !shape.fields.isEmpty()) {
            Map<Object, Object> given = new HashMap<>();
            for (int index = 1; index < written.size(); index += 2) {
                given.put((String) written.get(index), written.get(index + 1));
            }
            for (int index = 0; index < shape.fields.size(); index++) {
                Type type = shape.fields.get(index).getGenericType();
                parts.add(read(given.get(shape.names.get(index)), type, depth + 1));
            }
            written = shape.hasItems ? (List<?>) given.get("") : Collections.emptyList();
        }
        Map<Integer, Integer> alike = new HashMap<>();
        boolean isInPairs = shape.isMap || shape.isFixed;
        for (int index = 1; index < written.size(); index++) {
            int side = isInPairs ? (index - 1) % 2 : 0;
            Type type =
                    shape.type.isArray() ? shape.type.getComponentType() : argument(wanted, side);
            Object item = read(written.get(index), type, depth + 1);
            parts.add(item);
            if (side == 0 && (shape.isMap || Set.class.isAssignableFrom(shape.type))) {
                int hash = Objects.hashCode(item), count = alike.getOrDefault(hash, 0);
                if (count > MOST_ALIKE) {
                    throw Refusal.ofAnswer("it is too slow to rebuild");
                }
                alike.put(hash, count + 1);
            }
        }
        return parts.toArray();
    }

    /** Such as the Move of a List of Move. Only the JDK's are sure to be those of the items. */
    static Type argument(Type whole, int index) {
        boolean isKnown = whole instanceof ParameterizedType && Loader.isInTheJdk(raw(whole));
        Type[] arguments =
                isKnown ? ((ParameterizedType) whole).getActualTypeArguments() : new Type[0];
        return index < arguments.length ? arguments[index] : Object.class;
    }

    static Class<?> raw(Type type) {
        if (type instanceof Class) {
            return (Class<?>) type;
        }
        if (type instanceof ParameterizedType) {
            return raw(((ParameterizedType) type).getRawType());
        }
        if (type instanceof GenericArrayType) {
            return Array.newInstance(raw(((GenericArrayType) type).getGenericComponentType()), 0)
                    .getClass();
        }
        return raw(
                type instanceof WildcardType
                        ? ((WildcardType) type).getUpperBounds()[0]
                        : ((TypeVariable<?>) type).getBounds()[0]);
    }

    private static RuntimeException mismatch(String given, Class<?> expected) {
        String name = given.substring(Math.max(given.lastIndexOf('.'), given.lastIndexOf('$')) + 1);
        String what =
                given.equals("null")
                        ? given
                        : "an object of class "
                                + (name.isEmpty() || Character.isDigit(name.charAt(0))
                                        ? given
                                        : name);
        return Refusal.ofAnswer(
                "it has " + what + " where the game needs its own " + expected.getSimpleName());
    }
}
