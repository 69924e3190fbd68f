package cutcard.host;

import java.lang.reflect.Constructor;
import sun.misc.Unsafe;
import sun.reflect.ReflectionFactory;

/** Makes an object without its constructors, in the ways that the JDK keeps for libraries. */
final class Allocator {
    private static Unsafe unsafe;

    private Allocator() {}

    static Object bare(Class<?> type) throws ReflectiveOperationException {
        if (unsafe == null) {
            unsafe = (Unsafe) Seat.field(Unsafe.class, "theUnsafe").get(null);
        }
        return unsafe.allocateInstance(type);
    }

    /** One for `type` that runs only the given one, of a class that `type` extends. */
    static Constructor<?> borrowed(Class<?> type, Constructor<?> inherited) {
        return ReflectionFactory.getReflectionFactory()
                .newConstructorForSerialization(type, inherited);
    }
}
