package cutcard.host;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;

/** A new player, whose class and constructor need not be public, and its base class's fields. */
final class Instance<T> {
    final T player;
    private final Class<T> base;

    Instance(Class<T> base, Class<?> type) throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        this.player = base.cast(constructor.newInstance());
        this.base = base;
    }

    void set(String name, Object value) throws ReflectiveOperationException {
        Field field = base.getDeclaredField(name);
        field.setAccessible(true);
        field.set(player, value);
    }
}
