package cutcard.host;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;

/** Turns one game's messages into calls on a student's class. */
interface Seat {
    String name();

    /** The events to receive, as a JSON array, or "null" for all. */
    default String events() {
        return "null";
    }

    void hear(String name, Json event);

    Object answer(String question, Json view) throws ReflectiveOperationException;

    /** A new player, whose class and constructor need not be public. */
    static Object make(Constructor<?> constructor, Object... values)
            throws ReflectiveOperationException {
        constructor.setAccessible(true);
        return constructor.newInstance(values);
    }

    /** Sets a field of one of our base classes, even if the student's has one of that name. */
    static void set(Class<?> base, Object player, String name, Object value)
            throws ReflectiveOperationException {
        field(base, name).set(player, value);
    }

    static Field field(Class<?> base, String name) throws NoSuchFieldException {
        Field field = base.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
