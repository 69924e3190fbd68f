package cutcard.host;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How to take an object of some class apart, and to build its like. Its parts are its fields, and
 * then its items, or each of its keys and values in turn. It need not be Serializable.
 */
@SuppressWarnings({"unchecked", "rawtypes"})
final class Shape {
    private static final Map<Class<?>, Shape> KNOWN = new ConcurrentHashMap<>();

    final Class<?> type;
    final List<Field> fields = new ArrayList<>();

    /** Of the fields. One that hides another has a prime after its name. */
    final List<String> names = new ArrayList<>();

    /** The nearest of the JDK's classes that it extends or is. */
    final Class<?> foundation;

    final boolean isMap;
    final boolean hasItems;

    /** Whether it can be made only from its parts, and cannot be given them later. */
    final boolean isFixed;

    /** Whether its parts are all that there is to it. */
    final boolean isOpen;

    private final Constructor<?> plain; // of one of the JDK's collections, if it has one
    private Constructor<?> borrowed; // from its foundation, when first needed

    private Shape(Class<?> type) {
        this.type = type;
        Class<?> first = type;
        while (!first.isArray() && !Loader.isInTheJdk(first)) {
            first = first.isInterface() ? Object.class : first.getSuperclass();
        }
        foundation = first;
        isMap = Map.class.isAssignableFrom(first) && isWhole(first);
        boolean isCollection = Collection.class.isAssignableFrom(first) && isWhole(first);
        boolean isEntry = first == type && Map.Entry.class.isAssignableFrom(type);
        boolean isWrapper = isEntry || type == Optional.class;
        hasItems = type.isArray() || isMap || isCollection || isWrapper;
        isFixed = isWrapper || first.getName().equals("java.lang.Record");
        boolean isHidden = !addFields(type, hasItems ? first : null);
        isOpen = !type.isSynthetic() && !(isHidden && first == type);
        plain = plainConstructor(type);
    }

    static Shape of(Class<?> type) {
        Shape shape = KNOWN.get(type);
        if (shape == null) {
            KNOWN.put(type, shape = new Shape(type));
        }
        return shape;
    }

    /** A class that extends AbstractList keeps its items in fields of its own. */
    private boolean isWhole(Class<?> first) {
        return first == type || !Modifier.isAbstract(first.getModifiers());
    }

    /** False if the JDK keeps any of them to itself. */
    private boolean addFields(Class<?> owner, Class<?> above) {
        if (owner == above || owner == null) {
            return true;
        }
        boolean hasAll = addFields(owner.getSuperclass(), above);
        for (Field field : owner.getDeclaredFields()) {
            int modifiers = field.getModifiers();
            if (Modifier.isStatic(modifiers)) {
                continue;
            }
            if (Loader.isInTheJdk(owner) && !Modifier.isPublic(modifiers & owner.getModifiers())) {
                hasAll = false;
            } else {
                field.setAccessible(true);
                fields.add(field);
                String name = field.getName();
                while (names.contains(name)) {
                    name += "'";
                }
                names.add(name);
            }
        }
        return hasAll;
    }

    Field field(String name) {
        return fields.get(names.indexOf(name));
    }

    Object[] parts(Object whole) throws IllegalAccessException {
        Object[] items = items(whole);
        if (fields.isEmpty()) {
            return items;
        }
        Object[] parts = new Object[fields.size() + items.length];
        for (int index = 0; index < fields.size(); index++) {
            parts[index] = fields.get(index).get(whole);
        }
        System.arraycopy(items, 0, parts, fields.size(), items.length);
        return parts;
    }

    private Object[] items(Object whole) {
        if (!hasItems) {
            return new Object[0];
        }
        if (whole instanceof Object[]) {
            return Arrays.copyOf((Object[]) whole, ((Object[]) whole).length, Object[].class);
        }
        if (whole instanceof Collection) {
            return ((Collection) whole).toArray();
        }
        if (whole instanceof Optional) {
            return new Object[] {((Optional) whole).orElse(null)};
        }
        if (whole instanceof Map.Entry) {
            return new Object[] {((Map.Entry) whole).getKey(), ((Map.Entry) whole).getValue()};
        }
        Object[] items = new Object[isMap ? 2 * ((Map) whole).size() : Array.getLength(whole)];
        int count = 0;
        if (isMap) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) whole).entrySet()) {
                items[count++] = entry.getKey();
                items[count++] = entry.getValue();
            }
        }
        for (; count < items.length; count++) {
            items[count] = Array.get(whole, count);
        }
        return items;
    }

    /** What an empty one must be told: its comparator, or a key that shows its enum. */
    static Object orderOf(Object whole) {
        if (whole instanceof SortedMap) {
            return ((SortedMap) whole).comparator();
        }
        if (whole instanceof SortedSet) {
            return ((SortedSet) whole).comparator();
        }
        if (whole instanceof EnumMap || whole instanceof EnumSet) {
            Set keys = whole instanceof Map ? ((Map) whole).keySet() : (Set) whole;
            return keys.isEmpty() ? null : keys.iterator().next();
        }
        return whole instanceof PriorityQueue ? ((PriorityQueue) whole).comparator() : null;
    }

    /** One that is still to be filled. None of the course's constructors is run. */
    Object blank(int parts, Object order) throws ReflectiveOperationException {
        if (type.isArray()) {
            return Array.newInstance(type.getComponentType(), parts);
        }
        if (foundation == type && hasItems) {
            return emptyCollection(order);
        }
        if (foundation == Object.class || foundation == type) {
            return Allocator.bare(type);
        }
        if (order instanceof Comparator) {
            return Seat.make(
                    Allocator.borrowed(type, foundation.getConstructor(Comparator.class)), order);
        }
        if (borrowed == null) {
            borrowed = Allocator.borrowed(type, foundation.getDeclaredConstructor());
        }
        return Seat.make(borrowed);
    }

    /** A view or an unmodifiable one becomes an ordinary one, in the same order. */
    private Object emptyCollection(Object order) throws ReflectiveOperationException {
        if (order instanceof Enum) {
            Class keys = ((Enum) order).getDeclaringClass();
            return isMap ? new EnumMap(keys) : EnumSet.noneOf(keys);
        }
        if (order == null && plain != null) {
            return plain.newInstance();
        }
        Comparator by = (Comparator) order;
        if (isMap) {
            return SortedMap.class.isAssignableFrom(type) ? new TreeMap(by) : new LinkedHashMap();
        }
        if (Set.class.isAssignableFrom(type)) {
            return SortedSet.class.isAssignableFrom(type) ? new TreeSet(by) : new LinkedHashSet();
        }
        if (by != null) {
            return new PriorityQueue(by);
        }
        return Queue.class.isAssignableFrom(type) ? new LinkedList() : new ArrayList();
    }

    private static Constructor<?> plainConstructor(Class<?> type) {
        boolean isUsual = type.getName().startsWith("java.util.");
        try {
            return isUsual && Modifier.isPublic(type.getModifiers()) ? type.getConstructor() : null;
        } catch (NoSuchMethodException none) {
            return null;
        }
    }

    void fill(Object whole, Object[] parts) throws IllegalAccessException {
        int first = fields.size();
        for (int index = 0; index < first; index++) {
            fields.get(index).set(whole, parts[index]);
        }
        if (whole instanceof Object[]) {
            System.arraycopy(parts, 0, whole, 0, parts.length);
        } else if (type.isArray()) {
            for (int index = 0; index < parts.length; index++) {
                Array.set(whole, index, parts[index]);
            }
        } else if (isMap) {
            ((Map) whole).clear();
            for (int index = first; index < parts.length; index += 2) {
                ((Map) whole).put(parts[index], parts[index + 1]);
            }
        } else if (hasItems) {
            ((Collection) whole).clear();
            ((Collection) whole).addAll(Arrays.asList(parts).subList(first, parts.length));
        }
    }

    /** For one that is fixed. A record's constructor is run, and may refuse its parts. */
    Object made(Object[] parts) throws ReflectiveOperationException {
        if (type == Optional.class) {
            return Optional.ofNullable(parts[0]);
        }
        if (hasItems) {
            return new AbstractMap.SimpleEntry(parts[0], parts[1]);
        }
        Class<?>[] types = new Class<?>[fields.size()];
        for (int index = 0; index < types.length; index++) {
            types[index] = fields.get(index).getType();
        }
        return Seat.make(type.getDeclaredConstructor(types), parts);
    }
}
