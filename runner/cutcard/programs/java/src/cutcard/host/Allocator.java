package cutcard.host;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/**
 * Makes an object without running its class's constructors. The JDK offers both ways to libraries
 * that copy objects, but hides them from a compiler that is given `--release`.
 */
final class Allocator {
    private static final Map<Class<?>, Constructor<?>> BORROWED = new HashMap<>();
    private static Object unsafe;
    private static Method allocate;

    private Allocator() {}

    static synchronized Object bare(Class<?> type) throws ReflectiveOperationException {
        if (allocate == null) {
            Class<?> owner = Class.forName("sun.misc.Unsafe");
            unsafe = Seat.field(owner, "theUnsafe").get(null);
            allocate = owner.getMethod("allocateInstance", Class.class);
        }
        return allocate.invoke(unsafe, type);
    }

    /** It runs only that constructor, which is of one of the JDK's classes that `type` extends. */
    static synchronized Object on(Class<?> type, Constructor<?> inherited, Object... values)
            throws ReflectiveOperationException {
        Constructor<?> borrowed = BORROWED.get(type);
        if (borrowed == null || borrowed.getParameterCount() != values.length) {
            Class<?> owner = Class.forName("sun.reflect.ReflectionFactory");
            Object factory = owner.getMethod("getReflectionFactory").invoke(null);
            String name = "newConstructorForSerialization";
            Method borrow = owner.getMethod(name, Class.class, Constructor.class);
            BORROWED.put(type, borrowed = (Constructor<?>) borrow.invoke(factory, type, inherited));
        }
        return Seat.make(borrowed, values);
    }
}
