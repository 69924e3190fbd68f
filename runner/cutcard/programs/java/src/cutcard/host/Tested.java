package cutcard.host;

import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Carries out the calls of a teacher's test, which is in Python. Each is JSON: what to call, the
 * member's name, and its arguments. The answer is as `match/hosted/answers.py` reads it.
 */
final class Tested {
    private static final String HELD = "cutcard:object";
    private static final int MOST_ROUGH = 2;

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
        List<?> given = (List<?>) call.get(2);
        Object target = call.get(0) instanceof Map ? convert(call.get(0), Object.class, 0) : null;
        Class<?> type = target == null ? called.load((String) call.get(0)) : target.getClass();
        left = AnswerWriter.MOST_BYTES / 2;
        if (given == null) {
            Shape shape = Shape.of(type);
            return AnswerWriter.list(
                    "list", write(shape.fields.get(shape.names.lastIndexOf(name)).get(target), 0));
        }
        List<Executable> members = members(type, name, given.size());
        for (int rough = 0; rough <= MOST_ROUGH; rough++) {
            for (Executable member : members) {
                Object[] arguments = arguments(member, given, rough);
                boolean needsTarget =
                        member instanceof Method && !Modifier.isStatic(member.getModifiers());
                if (arguments == null || needsTarget && target == null) {
                    continue;
                }
                member.setAccessible(true);
                Object result =
                        member instanceof Method
                                ? ((Method) member).invoke(target, arguments)
                                : called.construct((Constructor<?>) member, arguments);
                List<Object> answer = AnswerWriter.list("list", write(result, 0));
                for (int index = 0; index < arguments.length; index++) {
                    boolean isFilled =
                            given.get(index) instanceof List || given.get(index) instanceof Map;
                    answer.add(isFilled ? write(arguments[index], 0) : null);
                }
                return answer;
            }
        }
        String what =
                name.isEmpty()
                        ? "constructor"
                        : (target == null ? "static method " : "method ") + name;
        throw Refusal.forLackOf(type.getName() + " has no " + what + " that takes these arguments");
    }

    /** Of the JDK's hidden classes, only what their interfaces have. */
    private static List<Executable> members(Class<?> type, String name, int count) {
        Map<String, Executable> found = new TreeMap<>();
        List<Executable> all =
                new ArrayList<>(
                        Arrays.asList(
                                name.isEmpty() ? type.getDeclaredConstructors() : methods(type)));
        for (Executable member : all) {
            if ((name.isEmpty() || member.getName().equals(name))
                    && member.getParameterCount() == count) {
                found.putIfAbsent(SeatClass.keyOf(member), member);
            }
        }
        return new ArrayList<>(found.values());
    }

    private static Executable[] methods(Class<?> type) {
        List<Executable> methods = new ArrayList<>();
        boolean isJdks = Loader.isInTheJdk(type);
        for (Method method : type.getDeclaredMethods()) {
            if (!isJdks || Modifier.isPublic(method.getModifiers() & type.getModifiers())) {
                methods.add(method);
            }
        }
        List<Class<?>> above = new ArrayList<>(Arrays.asList(type.getInterfaces()));
        above.addAll(
                0,
                type.getSuperclass() == null
                        ? Collections.emptyList()
                        : Arrays.asList(type.getSuperclass()));
        for (Class<?> each : above) {
            methods.addAll(Arrays.asList(methods(each)));
        }
        return methods.toArray(new Executable[0]);
    }

    /** Null if they do not fit. */
    private Object[] arguments(Executable member, List<?> given, int rough)
            throws ReflectiveOperationException {
        Object[] arguments = new Object[given.size()];
        try {
            for (int index = 0; index < arguments.length; index++) {
                arguments[index] =
                        convert(
                                given.get(index),
                                member.getParameters()[index].getParameterizedType(),
                                rough);
            }
            return arguments;
        } catch (IllegalArgumentException
                | ClassCastException
                | ReflectiveOperationException unfit) {
            return null;
        }
    }

    /** At a `rough` of 1, a number or a text may become any other. At 2, a map's key may too. */
    @SuppressWarnings("unchecked")
    private Object convert(Object given, Type wanted, int rough)
            throws ReflectiveOperationException {
        Class<?> raw = AnswerReader.raw(wanted), type = Scalars.boxed(raw);
        if (given instanceof Map && ((Map<?, ?>) given).containsKey(HELD)) {
            return type.cast(held.get((Integer) ((Map<?, ?>) given).get(HELD)));
        }
        if (given == null && raw.isPrimitive()) {
            throw new IllegalArgumentException();
        }
        if (Scalars.holds(given)) {
            boolean isText = type == Character.class || type.isEnum();
            boolean isAlike =
                    given instanceof String
                            ? isText
                            : given instanceof Number && Number.class.isAssignableFrom(type);
            boolean mayChange =
                    Scalars.has(type)
                            && (rough == 2 ? given instanceof String : rough == 1 && isAlike);
            return given == null || type.isInstance(given) || !(mayChange || rough == 2 && isAlike)
                    ? type.cast(given)
                    : Scalars.parse(type, given.toString());
        }
        List<Object> items = new ArrayList<>();
        if (given instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) given).entrySet()) {
                items.add(convert(entry.getKey(), AnswerReader.argument(wanted, 0), rough));
                items.add(convert(entry.getValue(), AnswerReader.argument(wanted, 1), rough));
            }
        } else {
            for (Object item : (List<?>) given) {
                items.add(
                        convert(
                                item,
                                type.isArray()
                                        ? type.getComponentType()
                                        : AnswerReader.argument(wanted, 0),
                                rough));
            }
        }
        Shape shape = Shape.of(type.isAssignableFrom(given.getClass()) ? given.getClass() : type);
        if (!shape.hasItems || shape.isMap != given instanceof Map || !shape.fields.isEmpty()) {
            throw new IllegalArgumentException();
        }
        Object whole = shape.blank(items.size(), null);
        shape.fill(whole, items.toArray());
        return type.cast(whole);
    }

    private Object write(Object value, int depth) throws IllegalAccessException {
        AnswerWriter.checkSize(depth, --left);
        if (value instanceof Double || value instanceof Float) {
            return AnswerWriter.list("float", value.toString());
        }
        if (Scalars.holds(value)) {
            return value == null || value instanceof Boolean || value instanceof Number
                    ? value
                    : Scalars.text(value);
        }
        Shape shape = Shape.of(value.getClass());
        if (shape.hasItems && shape.foundation == shape.type) {
            Object[] parts = shape.parts(value);
            List<Object> items =
                    AnswerWriter.list(shape.isMap ? "dict" : value instanceof Set ? "set" : "list");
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
        return AnswerWriter.list(
                "object", numbers.get(value), AnswerWriter.list(shape.type.getName()), fields);
    }

    /** Python cannot hash a list or a set. */
    private static Object asKey(Object written) {
        List<?> whole = written instanceof List ? (List<?>) written : Arrays.asList("");
        if (!whole.get(0).equals("list") && !whole.get(0).equals("set")) {
            return written;
        }
        List<Object> key = AnswerWriter.list(whole.get(0).equals("list") ? "tuple" : "frozenset");
        for (Object item : whole.subList(1, whole.size())) {
            key.add(asKey(item));
        }
        return key;
    }
}
