package cutcard.host;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.*;

/**
 * Writes a player's answer as JSON, in the forms that `match/hosted/answers.py` can show.
 *
 * <pre>
 * null, true, 7, "text"
 * ["value", class, text]                  another scalar
 * ["value", class, ["list", item, ...]]   an array or a collection; a map has "dict"
 * ["value", class, ["dict", field, ...]]  names and values; any items come under the name ""
 * ["same", key, class, otherwise]         the engine's own object, by its number or as a constant
 * ["object", number, [class], []]         something that stays here
 * </pre>
 */
final class AnswerWriter {
    static final int MOST_DEPTH = 50, MOST_BYTES = 4 << 20;

    private final Receiver receiver;
    private final Map<Integer, Object> agents;
    private final Set<Object> unchanged = Collections.newSetFromMap(new IdentityHashMap<>());
    private int left = MOST_BYTES / 2; // values, each of which takes two bytes at least

    /** Whatever is among these goes by its number, even if it has changed. */
    final Set<Object> lent = Collections.newSetFromMap(new IdentityHashMap<>());

    AnswerWriter(Receiver receiver, Map<Integer, Object> agents) {
        this.receiver = receiver;
        this.agents = agents;
    }

    static List<Object> list(Object... items) {
        return new ArrayList<>(Arrays.asList(items));
    }

    static void checkSize(int depth, int left) {
        if (depth > MOST_DEPTH) {
            throw Refusal.ofAnswer(
                    "it is nested more than " + MOST_DEPTH + " deep, or holds itself");
        }
        if (left < 0) {
            throw Refusal.ofAnswer("it is larger than the limit of 4 MB");
        }
    }

    Object write(Object value, int depth) throws IllegalAccessException {
        checkSize(depth, left -= value instanceof String ? 1 + ((String) value).length() / 2 : 1);
        if (value == null
                || value instanceof Boolean
                || value instanceof Integer
                || value instanceof String) {
            return value;
        }
        if (Scalars.holds(value) && !Work.isOwn(Scalars.typeOf(value))) {
            return list("value", Scalars.typeOf(value).getName(), Scalars.text(value));
        }
        Shape shape = Shape.of(value.getClass());
        Receiver.Copy copy = receiver.copies.get(value);
        Object key = Work.isOwn(shape.type) ? null : Constants.keyOf(shape, value);
        if (copy != null && (lent.contains(value) || !shape.hasItems && isUnchanged(value, 0))) {
            key = copy.number;
        }
        if (key == null) {
            return byValue(value, depth);
        }
        int room = left;
        Object shown = opaque(value, 0);
        try { // which is only to be shown, as long as the engine knows the key
            left = 200;
            shown = lent.contains(value) ? shown : byValue(value, MOST_DEPTH - 3);
        } catch (Refusal tooLarge) {
            // Its class's name will do.
        }
        left = room;
        return list("same", key, shape.type.getName(), shown);
    }

    /** A student's own subclass goes as the course's class. */
    Object byValue(Object value, int depth) throws IllegalAccessException {
        for (Map.Entry<Integer, Object> agent : agents.entrySet()) {
            if (agent.getValue() == value) {
                return opaque(value, agent.getKey());
            }
        }
        Class<?> type = courses(value.getClass());
        Shape shape = Shape.of(type);
        boolean isAbstract = !type.isArray() && Modifier.isAbstract(type.getModifiers());
        if (!shape.isOpen || isAbstract || type == Object.class) {
            return opaque(value, 0);
        }
        Object[] parts = shape.parts(value);
        List<Object> fields = list("dict"), items = list(shape.isMap ? "dict" : "list");
        for (int index = 0; index < parts.length; index++) {
            if (index < shape.fields.size()) {
                fields.add(shape.names.get(index));
            }
            (index < shape.fields.size() ? fields : items).add(write(parts[index], depth + 1));
        }
        if (shape.hasItems && !shape.fields.isEmpty()) {
            fields.addAll(list("", items));
        }
        boolean isSorted = Shape.orderOf(value) instanceof Comparator && shape.foundation == type;
        if (isSorted) { // its comparator cannot come back, but its order can
            type =
                    shape.isMap
                            ? LinkedHashMap.class
                            : value instanceof Set ? LinkedHashSet.class : LinkedList.class;
        }
        return list(
                "value", type.getName(), shape.hasItems && shape.fields.isEmpty() ? items : fields);
    }

    private static Class<?> courses(Class<?> type) {
        if (type.isArray()) {
            return Array.newInstance(courses(type.getComponentType()), 0).getClass();
        }
        return Work.isOwn(type)
                ? courses(type.isInterface() ? Object.class : type.getSuperclass())
                : type;
    }

    private static Object opaque(Object value, int agent) {
        String name = value.getClass().isSynthetic() ? "lambda" : value.getClass().getName();
        return list("object", agent, list(name), list());
    }

    private boolean isUnchanged(Object value, int depth) throws IllegalAccessException {
        Receiver.Copy copy = receiver.copies.get(value);
        if (copy == null || depth > MOST_DEPTH || !unchanged.add(value)) {
            return true;
        }
        boolean isSame = !hasChanged(copy);
        for (int index = 0; isSame && index < copy.parts.length; index++) {
            isSame = isUnchanged(copy.parts[index], depth + 1);
        }
        if (!isSame) {
            unchanged.clear(); // some of them were taken on trust that this one was
        }
        return isSame;
    }

    /** Apart from any change inside its parts. A set or a map may have them in another order. */
    static boolean hasChanged(Receiver.Copy copy) throws IllegalAccessException {
        Object[] now = Shape.of(copy.value.getClass()).parts(copy.value);
        boolean isSame = now.length == copy.parts.length;
        for (int index = 0; isSame && index < now.length; index++) {
            Object before = copy.parts[index];
            isSame =
                    now[index] == before
                            || Scalars.holds(before) && Objects.equals(before, now[index]);
        }
        return !isSame;
    }
}
