package cutcard.host;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * The handout's constants of one class, which each side has made for itself. A constant's key is
 * the field that holds it, and what it holds in turn. So `cell == EMPTY` holds in a player too.
 */
final class Constants {
    private static final Map<Class<?>, Constants> KNOWN = new HashMap<>();

    private final Shape shape;
    private final Map<String, Object> byKey = new HashMap<>();
    private final Map<Object, String> keys = new IdentityHashMap<>();
    private int searched; // of the loaded classes

    private Constants(Shape shape) {
        this.shape = shape;
    }

    static synchronized String keyOf(Shape shape, Object value) throws IllegalAccessException {
        return shape.foundation == shape.type ? null : of(shape).keys.get(value);
    }

    static synchronized Object find(Shape shape, String key) throws IllegalAccessException {
        return of(shape).byKey.get(key);
    }

    /** The class that must have been loaded for `find` to find it. */
    static String holderOf(String key) {
        return key.substring(0, key.indexOf(' '));
    }

    private static Constants of(Shape shape) throws IllegalAccessException {
        Constants constants = KNOWN.get(shape.type);
        if (constants == null) {
            KNOWN.put(shape.type, constants = new Constants(shape));
        }
        while (constants.searched < Loader.LOADED.size()) {
            constants.search(Loader.LOADED.get(constants.searched++));
        }
        return constants;
    }

    private void search(Class<?> holder) throws IllegalAccessException {
        try {
            for (Field field : Work.isOwn(holder) ? new Field[0] : holder.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) && mayHoldOne(field)) {
                    field.setAccessible(true);
                    add(holder.getName() + " " + field.getName(), field.get(null));
                }
            }
        } catch (LinkageError unusable) {
            // Such a class fails in the same way for whoever needs it.
        }
    }

    /** A table that is not final counts only if nobody else can make its members. */
    private boolean mayHoldOne(Field field) {
        Class<?> held = field.getType();
        while (held.isArray()) {
            held = held.getComponentType();
        }
        boolean isOnlyTable = field.getType().isArray() && shape.type.getConstructors().length == 0;
        return held != Object.class
                && held.isAssignableFrom(shape.type)
                && (Modifier.isFinal(field.getModifiers()) || isOnlyTable);
    }

    /** A member goes by what it holds, since its place may have been drawn, and be secret. */
    private void add(String key, Object value) throws IllegalAccessException {
        if (value instanceof Object[]) {
            for (Object member : (Object[]) value) {
                add(key, member);
            }
        } else if (value != null && value.getClass() == shape.type && !keys.containsKey(value)) {
            for (Object part : shape.parts(value)) {
                key += " " + (Scalars.holds(part) ? Scalars.text(part) : "");
            }
            if (byKey.putIfAbsent(key, value) == null) {
                keys.put(value, key);
            }
        }
    }
}
