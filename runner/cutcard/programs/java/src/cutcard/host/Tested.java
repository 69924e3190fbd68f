package cutcard.host;

import static cutcard.host.AnswerWriter.list;

import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Carries out the calls of a teacher's test, which is in Python. Each is JSON: what to call, the
 * member's name, and its arguments. The answer is as `match/hosted/answers.py` reads it.
 */
final class Tested {
    private static final String HELD = "cutcard:object";

    private final Called called;
    private final List<Object> held = new ArrayList<>();
    private final Map<Object, Integer> numbers = new IdentityHashMap<>();
    private int left;

    Tested(Called called) {
        this.called = called;
    }

    /** Gives the result, and then each argument as the call has left it. */
    Object answer(byte[] message) throws Exception {
        List<?> call = (List<?>) Messages.parse(new String(message, StandardCharsets.US_ASCII));
        String name = (String) call.get(1);
        List<?> given = (List<?>) call.get(2); // null for a field
        Object target =
                call.get(0) instanceof Map ? convert(call.get(0), Object.class, true) : null;
        Class<?> type = target == null ? called.work.load((String) call.get(0)) : target.getClass();
        left = AnswerWriter.MOST_BYTES / 2;
        if (given == null) {
            return list("list", write(Shape.of(type).field(name).get(target), 0));
        }
        List<Executable> members =
                name.isEmpty() ? Arrays.asList(type.getDeclaredConstructors()) : methods(type);
        for (boolean isExact : new boolean[] {true, false}) {
            for (Executable member : members) {
                boolean isInReach = target != null || Modifier.isStatic(member.getModifiers());
                if (name.isEmpty() || isInReach && member.getName().equals(name)) {
                    Object[] arguments = arguments(member, given, isExact);
                    if (arguments != null) {
                        return invoke(member, target, arguments, given);
                    }
                }
            }
        }
        String what = name.isEmpty() ? "constructor" : "method " + name;
        String lack = (target == null && !name.isEmpty() ? " has no static " : " has no ") + what;
        throw Refusal.forLackOf(type.getName() + lack + " that takes these arguments");
    }

    private Object invoke(Executable member, Object target, Object[] arguments, List<?> given)
            throws Exception {
        member.setAccessible(true);
        Object result =
                member instanceof Method
                        ? ((Method) member).invoke(target, arguments)
                        : called.construct((Constructor<?>) member, arguments);
        List<Object> answer = list("list", write(result, 0));
        for (int index = 0; index < arguments.length; index++) {
            answer.add(Scalars.holds(given.get(index)) ? null : write(arguments[index], 0));
        }
        return answer;
    }

    /** The nearest come first. Of the JDK's hidden classes, it has only what those inherit. */
    private static List<Executable> methods(Class<?> type) {
        Map<String, Executable> own = new TreeMap<>();
        for (Method method : type.getDeclaredMethods()) {
            boolean isPublic = Modifier.isPublic(method.getModifiers() & type.getModifiers());
            if (isPublic || !Loader.isInTheJdk(type)) {
                own.put(SeatClass.keyOf(method), method);
            }
        }
        List<Executable> methods = new ArrayList<>(own.values());
        if (type.getSuperclass() != null) {
            methods.addAll(methods(type.getSuperclass()));
        }
        for (Class<?> each : type.getInterfaces()) {
            methods.addAll(methods(each));
        }
        return methods;
    }

    /** Null if they do not fit. */
    private Object[] arguments(Executable member, List<?> given, boolean isExact) {
        Parameter[] parameters = member.getParameters();
        Object[] arguments = new Object[given.size()];
        try {
            for (int index = 0; index < arguments.length; index++) {
                Type type = parameters[index].getParameterizedType();
                arguments[index] = convert(given.get(index), type, isExact);
            }
        } catch (RuntimeException | ReflectiveOperationException unfit) {
            return null;
        }
        return parameters.length == arguments.length ? arguments : null;
    }

    private Object convert(Object given, Type wanted, boolean isExact)
            throws ReflectiveOperationException {
        Class<?> raw = AnswerReader.raw(wanted), type = Scalars.boxed(raw);
        if (given instanceof Map && ((Map<?, ?>) given).containsKey(HELD)) {
            return type.cast(held.get((Integer) ((Map<?, ?>) given).get(HELD)));
        }
        if (Scalars.holds(given)) {
            // Python has no long, float, char or enum to give.
            boolean isNumber = given instanceof Number && Number.class.isAssignableFrom(type);
            boolean isText = given instanceof String && (type == Character.class || type.isEnum());
            if (!isExact && Scalars.has(type) && (isNumber || isText)) {
                return Scalars.parse(type, given.toString());
            }
            return type.cast(raw.isPrimitive() ? Objects.requireNonNull(given) : given);
        }
        Shape shape = Shape.of(type.isInstance(given) ? given.getClass() : type);
        if (!shape.hasItems || shape.isMap != given instanceof Map || !shape.fields.isEmpty()) {
            throw new IllegalArgumentException();
        }
        Type first = type.isArray() ? type.getComponentType() : AnswerReader.argument(wanted, 0);
        List<Object> items = new ArrayList<>();
        for (Object item : shape.isMap ? ((Map<?, ?>) given).keySet() : (List<?>) given) {
            if (shape.isMap) { // JSON has made text of its keys
                Class<?> key = AnswerReader.raw(first);
                items.add(Scalars.has(key) ? Scalars.parse(key, (String) item) : key.cast(item));
                Type second = AnswerReader.argument(wanted, 1);
                items.add(convert(((Map<?, ?>) given).get(item), second, isExact));
            } else {
                items.add(convert(item, first, isExact));
            }
        }
        Object whole = shape.blank(items.size(), null);
        shape.fill(whole, items.toArray());
        return type.cast(whole);
    }

    private Object write(Object value, int depth) throws IllegalAccessException {
        AnswerWriter.checkSize(depth, --left);
        if (value instanceof Double || value instanceof Float) {
            return list("float", value.toString());
        }
        if (Scalars.holds(value)) {
            return value == null || value instanceof Boolean || value instanceof Number
                    ? value
                    : Scalars.text(value);
        }
        Shape shape = Shape.of(value.getClass());
        if (shape.hasItems && shape.foundation == shape.type) {
            Object[] parts = shape.parts(value);
            List<Object> items = list(shape.isMap ? "dict" : value instanceof Set ? "set" : "list");
            for (int index = 0; index < parts.length; index++) {
                Object item = write(parts[index], depth + 1);
                items.add(
                        value instanceof Set || shape.isMap && index % 2 == 0 ? asKey(item) : item);
            }
            return value instanceof Optional ? items.get(1) : items;
        }
        List<String> fields = new ArrayList<>(shape.names);
        for (Executable method : methods(shape.type)) {
            fields.remove(method.getName());
        }
        if (numbers.putIfAbsent(value, held.size()) == null) {
            held.add(value);
        }
        return list("object", numbers.get(value), list(shape.type.getName()), fields);
    }

    /** Python cannot hash a list or a set. */
    private static Object asKey(Object written) {
        List<?> whole = written instanceof List ? (List<?>) written : Arrays.asList("");
        if (!whole.get(0).equals("list") && !whole.get(0).equals("set")) {
            return written;
        }
        List<Object> key = list(whole.get(0).equals("list") ? "tuple" : "frozenset");
        for (Object item : whole.subList(1, whole.size())) {
            key.add(asKey(item));
        }
        return key;
    }
}
