package cutcard.host;

import static cutcard.host.AnswerWriter.list;

import java.io.IOException;
import java.lang.reflect.*;
import java.util.*;

/**
 * The player of a game whose engine calls its class, or one that a teacher's test calls. The
 * arguments of its process are the student's classes, with the likeliest first.
 */
public final class Called implements Seat {
    final Work work;

    private final Map<String, Executable> members = new HashMap<>();
    private final Map<Integer, Object> agents = new HashMap<>();
    private Receiver receiver = new Receiver(agents);
    private Tested tested;
    private List<Object> outline; // of the latest import
    private String doing = "";

    private Called(String[] candidates) {
        work = new Work(candidates);
    }

    public static void main(String[] arguments) throws IOException {
        Host.play(new Called(arguments), null);
    }

    @Override
    public String name() {
        return "";
    }

    @Override
    public void hear(String name, Json event) {}

    @Override
    public String doing(String question) {
        return doing;
    }

    @Override
    public Object answer(String question, Json order) throws Exception {
        doing = "";
        String action = order.get("do").text();
        if (action.equals("import")) {
            if (order.get("afresh") != null && (Boolean) order.get("afresh").value) {
                agents.clear();
                receiver = new Receiver(agents);
            }
            work.load(order.get("import").text());
            if (order.get("base") != null) {
                prepare(Loader.find(order.get("base").text()));
            }
            return null;
        }
        if (action.equals("test")) {
            tested = tested == null ? new Tested(this) : tested;
            return written(tested.answer((byte[]) order.get("call").value));
        }
        Class<?> base = Loader.find(order.get("base").text());
        return written(action.equals("outline") ? outline : call(base, order));
    }

    /** Our own slow first steps belong to start-up, and must not be charged to a move. */
    private void prepare(Class<?> base) throws Exception {
        outline = outline(base);
        List<Object> sample = list(list(1L, Allocator.bare(Object.class)));
        Receiver spare = new Receiver(agents);
        written(
                new AnswerWriter(spare, agents)
                        .write(spare.values(new Sender(0).message(sample, 0)), 0));
    }

    private static String written(Object answer) {
        String text = Json.write(answer);
        AnswerWriter.checkSize(0, AnswerWriter.MOST_BYTES - text.length());
        return text;
    }

    /** As `RemoteSeat.outline` wants it. */
    private List<Object> outline(Class<?> base) throws ReflectiveOperationException {
        Class<?> own = work.subclassOf(base);
        Map<String, Object> outline = new TreeMap<>();
        for (Constructor<?> each : own.getDeclaredConstructors()) {
            List<Object> types = new ArrayList<>();
            for (Class<?> type : each.getParameterTypes()) {
                types.add(type.getName());
            }
            if (!Modifier.isPrivate(each.getModifiers()) && !each.isSynthetic()) {
                outline.put(SeatClass.keyOf(each), types);
                members.put(base.getName() + SeatClass.keyOf(each), each);
            }
        }
        List<Method> methods = new ArrayList<>(Arrays.asList(own.getMethods()));
        for (Class<?> type = own; !type.isAssignableFrom(base); type = type.getSuperclass()) {
            methods.addAll(Arrays.asList(type.getDeclaredMethods()));
        }
        Map<String, Method> overridable = SeatClass.overridable(base);
        for (Method method : methods) {
            String key = SeatClass.keyOf(method);
            if (overridable.containsKey(key)
                    && !method.getDeclaringClass().isAssignableFrom(base)) {
                outline.put(key, key);
            }
        }
        for (Map.Entry<String, Method> each : overridable.entrySet()) {
            members.put(base.getName() + each.getKey(), each.getValue());
        }
        return new ArrayList<>(outline.values());
    }

    Object construct(Constructor<?> constructor, Object[] arguments)
            throws ReflectiveOperationException {
        doing = "__init__"; // so that a failure counts as not having started
        Object made = Seat.make(constructor, arguments);
        doing = "";
        return made;
    }

    private Object call(Class<?> base, Json order) throws Exception {
        List<Object> values;
        try {
            values = receiver.values((byte[]) order.get("call").value);
        } catch (Exception | LinkageError error) {
            return list("unreadable", error.toString());
        }
        values = values.subList(order.get("skip").integer(), values.size());
        Executable member = members.get(base.getName() + order.get("member").text());
        if (member == null) {
            String lack = " has no constructor that takes " + order.get("member").text();
            throw Refusal.forLackOf(work.subclassOf(base).getName() + lack);
        }
        int number = order.get("agent").integer();
        int first = values.size() - member.getParameterCount();
        Object[] arguments = values.subList(first, values.size()).toArray();
        Shape shape = Shape.of(base.isInterface() ? Object.class : base);
        if (member instanceof Method) {
            Object agent = agents.get(number);
            for (int index = 0; index < first; index += 2) {
                shape.field((String) values.get(index)).set(agent, values.get(index + 1));
            }
            return invoke((Method) member, agent, shape, arguments);
        }
        agents.keySet().retainAll((List<?>) order.get("keep").value);
        agents.put(number, construct((Constructor<?>) member, arguments));
        Object changes = changes(fieldsOf(shape, agents.get(number)), new HashMap<>());
        return list("object", number, list(member.getName()), list(), changes);
    }

    /** Any changes ride with the answer, in a place that a replay does not show. */
    private Object invoke(Method method, Object agent, Shape base, Object[] arguments)
            throws Exception {
        Map<String, Object> before = fieldsOf(base, agent);
        method.setAccessible(true);
        Object result = method.invoke(agent, arguments);
        Object answer = new AnswerWriter(receiver, agents).write(result, 0);
        Map<String, Object> fields = fieldsOf(base, agent), changes = changes(fields, before);
        boolean isAlone = fields.isEmpty() && ((List<?>) changes.get("lent")).isEmpty();
        return isAlone ? answer : list("same", changes, 0, answer);
    }

    /** Those of the base's fields that can be written. */
    private Map<String, Object> fieldsOf(Shape base, Object agent) throws IllegalAccessException {
        Map<String, Object> fields = new TreeMap<>();
        for (int index = 0; index < base.fields.size(); index++) {
            try {
                Object value = base.fields.get(index).get(agent);
                fields.put(
                        base.names.get(index), new AnswerWriter(receiver, agents).write(value, 0));
            } catch (Refusal staysHere) {
                // The engine's copy is left as it was.
            }
        }
        return fields;
    }

    /** It takes those that are as before out of `fields`. */
    private Map<String, Object> changes(Map<String, Object> fields, Map<String, Object> before)
            throws IllegalAccessException {
        fields.entrySet().removeAll(before.entrySet());
        AnswerWriter writer = new AnswerWriter(receiver, agents);
        List<Object> lent = new ArrayList<>();
        for (Receiver.Copy copy : receiver.lent) {
            writer.lent.add(copy.value);
        }
        for (Receiver.Copy copy : receiver.lent) {
            if (AnswerWriter.hasChanged(copy)) {
                lent.add(list(copy.number, writer.byValue(copy.value, 0)));
            }
        }
        Map<String, Object> changes = new TreeMap<>();
        changes.put("fields", fields);
        changes.put("lent", lent);
        return changes;
    }
}
