package cutcard.host;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.*;

/**
 * The class that stands for a student's, with a name such as game.Agent$Seat2. It has the student's
 * constructors, and overrides what the student does. The JDK's own proxies will not do, since
 * they have no name and cannot extend a class.
 */
final class SeatClass {
    private static final String SEAT = "$Seat";
    private static final int MOST = 100; // constructors, and parameters of one
    private static final Map<String, SeatClass> MADE = new Hashtable<>();

    final String name;
    final Class<?> base;
    final RemoteSeat seat; // null in a player, to which it is a rival's class
    final List<Method> methods = new ArrayList<>();
    final List<Class<?>[]> constructors = new ArrayList<>();

    static boolean isOne(String name) {
        int after = name.lastIndexOf(SEAT) + SEAT.length();
        return name.contains(SEAT)
                && after < name.length()
                && Character.isDigit(name.charAt(after));
    }

    static SeatClass named(String name) throws ClassNotFoundException {
        if (!isOne(name)) {
            throw new ClassNotFoundException(name);
        }
        int at = name.lastIndexOf(SEAT);
        RemoteSeat seat = Referee.seat(Integer.parseInt(name.substring(at + SEAT.length())));
        SeatClass made = new SeatClass(name, name.substring(0, at), seat);
        MADE.put(name, made);
        return made;
    }

    static SeatClass of(Object standIn) {
        return MADE.get(standIn.getClass().getName());
    }

    private SeatClass(String name, String baseName, RemoteSeat seat) throws ClassNotFoundException {
        this.name = name;
        this.seat = seat;
        base = Loader.find(baseName);
        List<?> declared = seat == null ? null : seat.outline(base);
        for (Map.Entry<String, Method> each : overridable(base).entrySet()) {
            boolean isAbstract = Modifier.isAbstract(each.getValue().getModifiers());
            if (isAbstract || declared == null || declared.contains(each.getKey())) {
                methods.add(each.getValue());
            }
        }
        if (seat != null) {
            findConstructors(declared);
        }
    }

    /** By their keys. Equality stays with the engine, so that no player can claim to be another. */
    static Map<String, Method> overridable(Class<?> base) {
        Map<String, Method> nearest = new TreeMap<>();
        List<Method> all = new ArrayList<>();
        for (Class<?> owner = base; owner != null; owner = owner.getSuperclass()) {
            all.addAll(Arrays.asList(owner.getDeclaredMethods()));
        }
        all.addAll(Arrays.asList(base.getMethods()));
        all.addAll(Arrays.asList(base.isInterface() ? Object.class.getMethods() : new Method[0]));
        for (Method method : all) {
            nearest.putIfAbsent(keyOf(method), method);
        }
        nearest.keySet().removeAll(Arrays.asList("equals(Ljava/lang/Object;)Z", "hashCode()I"));
        for (Iterator<Method> each = nearest.values().iterator(); each.hasNext(); ) {
            Method method = each.next();
            int closed = Modifier.STATIC | Modifier.FINAL | Modifier.PRIVATE | Modifier.NATIVE;
            boolean isText = method.getName().equals("toString");
            boolean isObjects = method.getDeclaringClass() == Object.class && !isText;
            if ((method.getModifiers() & closed) != 0 || method.isBridge() || isObjects) {
                each.remove();
            }
        }
        return nearest;
    }

    private void findConstructors(List<?> declared) {
        Map<String, Class<?>[]> all = new TreeMap<>();
        for (Object key : declared) {
            if (key instanceof List && ((List<?>) key).size() < MOST && all.size() < MOST) {
                try {
                    Class<?>[] types = new Class<?>[((List<?>) key).size()];
                    for (int index = 0; index < types.length; index++) {
                        types[index] = parameter((String) ((List<?>) key).get(index));
                    }
                    all.put(descriptor(types, void.class), types);
                } catch (ClassNotFoundException | LinkageError | RuntimeException onlyTheStudents) {
                    // The engine could give it no such argument.
                }
            }
        }
        constructors.addAll(all.values());
    }

    /**
     * The engine has not found a constructor, such as `game.Agent$Seat1.<init>(int)`. If that takes
     * nothing, or what one of the base's does, the player must answer for its lack.
     */
    static void blameForLackOf(String wanted) {
        String[] parts = wanted.replace(" ", "").split("\\.<init>");
        SeatClass made = parts.length == 2 ? MADE.get(parts[0]) : null;
        if (made == null) {
            return;
        }
        boolean isUsual = parts[1].equals("()");
        for (Constructor<?> each : made.base.getDeclaredConstructors()) {
            StringJoiner types = new StringJoiner(",", "(", ")");
            for (Class<?> type : each.getParameterTypes()) {
                types.add(type.getName());
            }
            isUsual |= parts[1].equals(types.toString());
        }
        if (isUsual) {
            Map<String, Object> order = RemoteSeat.order("make", made.base);
            order.put("member", parts[1]);
            made.seat.ask(made.base.getSimpleName(), order, new ArrayList<>(), new Object[0]);
        }
    }

    private static Class<?> parameter(String name) throws ClassNotFoundException {
        for (Class<?> primitive : Scalars.PRIMITIVES) {
            if (primitive.getName().equals(name) && primitive != void.class) {
                return primitive;
            }
        }
        return Loader.findWritten(name);
    }

    /** The base's constructor that takes the same arguments, or else its shortest. */
    Class<?>[] inherited(Class<?>[] types) {
        Map<String, Class<?>[]> byLength = new TreeMap<>();
        for (Constructor<?> each : parent().getDeclaredConstructors()) {
            if (!Modifier.isPrivate(each.getModifiers())) {
                Class<?>[] own = each.getParameterTypes();
                byLength.put(Arrays.equals(own, types) ? "" : (char) own.length + keyOf(each), own);
            }
        }
        return byLength.values().iterator().next();
    }

    Class<?> parent() {
        return base.isInterface() ? Object.class : base;
    }

    static String keyOf(Executable member) {
        return member instanceof Method
                ? member.getName()
                        + descriptor(member.getParameterTypes(), ((Method) member).getReturnType())
                : "<init>" + descriptor(member.getParameterTypes(), void.class);
    }

    static String descriptor(Class<?>[] parameters, Class<?> result) {
        StringBuilder text = new StringBuilder("(");
        for (Class<?> type : parameters) {
            text.append(letters(type));
        }
        return text.append(')').append(letters(result)).toString();
    }

    static String letters(Class<?> type) {
        if (type.isPrimitive()) {
            return String.valueOf(Scalars.LETTERS.charAt(Scalars.PRIMITIVES.indexOf(type)));
        }
        return (type.isArray() ? type.getName() : "L" + type.getName() + ";").replace('.', '/');
    }
}
