package cutcard.host;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;

/**
 * The player of a game whose engine calls its class, or one that a teacher's test calls. The
 * arguments of its process are the student's classes, with the likeliest first.
 */
public final class Called implements Seat {
    static final String SUBCLASS = "? extends ";
    private static final String OWN_CLASSES = ".cutcard/classes/", SOURCES = ".cutcard/src/";
    private static final Map<Class<?>, Boolean> IS_OWN = new Hashtable<>();

    private final String[] candidates;
    private final Map<String, Executable> members = new HashMap<>();
    private final Map<Integer, Object> agents = new HashMap<>();
    private Receiver receiver = new Receiver(agents);
    private Tested tested;
    private String doing = "";

    private Called(String[] candidates) {
        this.candidates = candidates;
    }

    public static void main(String[] arguments) throws IOException {
        Host.play(new Called(arguments), null);
    }

    /** Whether it is the student's, and not the handout's or the JDK's. */
    static boolean isOwn(Class<?> type) {
        if (!IS_OWN.containsKey(type)) {
            String file = type.getName().replace('.', '/') + ".class";
            boolean isAmongTheirs = !Referee.isConnected() && new File(OWN_CLASSES, file).isFile();
            IS_OWN.put(type, isAmongTheirs && Loader.copiesOf(file) == 1); // or else it is edited
        }
        return IS_OWN.get(type);
    }

    /** A class that the player does not use is compiled when it is first wanted. */
    private static Class<?> find(String name) throws ReflectiveOperationException {
        String path = name.replace('.', '/');
        File source = new File(SOURCES, path + ".java");
        if (source.isFile() && !new File(OWN_CLASSES, path + ".class").isFile()) {
            String classPath = System.getProperty("java.class.path");
            String[] options = {
                "-proc:none",
                "-nowarn",
                "-encoding",
                "UTF-8",
                "-cp",
                classPath,
                "-sourcepath",
                SOURCES,
                "-d",
                OWN_CLASSES,
                source.getPath()
            };
            StringWriter said = new StringWriter();
            Method compile =
                    Loader.find("com.sun.tools.javac.Main")
                            .getMethod("compile", String[].class, PrintWriter.class);
            if (!compile.invoke(null, options, new PrintWriter(said)).equals(0)) {
                throw Refusal.forLackOf(said.toString().replace(SOURCES, ""));
            }
        }
        return Loader.find(name);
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
            load(order.get("import").text());
            return null;
        }
        if (action.equals("test")) {
            tested = tested == null ? new Tested(this) : tested;
            return written(tested.answer((byte[]) order.get("call").value));
        }
        Class<?> base = Loader.find(order.get("base").text());
        return written(action.equals("outline") ? outline(base) : call(base, order));
    }

    private static String written(Object answer) {
        String text = Json.write(answer);
        AnswerWriter.checkSize(0, AnswerWriter.MOST_BYTES - text.length());
        return text;
    }

    /** A name such as `game.Board`, or `? extends game.Agent` for the student's subclass. */
    Class<?> load(String name) throws ReflectiveOperationException {
        Class<?> type;
        try {
            type = find(name.replace(SUBCLASS, ""));
        } catch (ClassNotFoundException error) {
            throw Refusal.forLackOf("it has no class called " + error.getMessage());
        }
        type = name.startsWith(SUBCLASS) ? subclassOf(type) : type;
        return Class.forName(type.getName(), true, type.getClassLoader());
    }

    private Class<?> subclassOf(Class<?> base) throws ReflectiveOperationException {
        List<Class<?>> found = new ArrayList<>();
        for (String name : candidates) {
            Class<?> type;
            try {
                type = find(name);
            } catch (Refusal | ClassNotFoundException | LinkageError broken) {
                continue; // a file that the player does not use
            }
            if (base.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
                if (name.equals(candidates[0])) {
                    return type;
                }
                found.add(type);
            }
        }
        for (Class<?> type : new ArrayList<>(found)) {
            found.remove(type.getSuperclass()); // which is that one's helper
        }
        if (found.size() > 1) {
            String names = found.toString().replace("class ", "");
            throw new Refusal("several_players", "several player classes: " + names);
        }
        if (found.isEmpty()) {
            String lack = (base.isInterface() ? "implements " : "extends ") + base.getName();
            throw Refusal.forLackOf(
                    "no class " + lack + "; define one that does and is not abstract");
        }
        return found.get(0);
    }

    /** As `RemoteSeat.outline` wants it. */
    private List<Object> outline(Class<?> base) throws ReflectiveOperationException {
        Class<?> own = subclassOf(base);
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
        String key = order.get("member").text();
        Executable member = members.get(base.getName() + key);
        List<Object> values;
        try {
            values = receiver.values((byte[]) order.get("call").value);
        } catch (Exception | LinkageError error) {
            return AnswerWriter.list("unreadable", error.toString(), 0, 0);
        }
        if (member == null) {
            String given = Shown.all(values.subList(order.get("skip").integer(), values.size()), 0);
            throw Refusal.forLackOf(
                    subclassOf(base).getName() + " has no constructor that takes (" + given + ")");
        }
        int first = values.size() - member.getParameterCount(),
                number = order.get("agent").integer();
        Object[] arguments = values.subList(first, values.size()).toArray();
        Shape shape = Shape.of(base.isInterface() ? Object.class : base);
        if (member instanceof Constructor) {
            agents.keySet().retainAll((List<?>) order.get("keep").value);
            agents.put(number, construct((Constructor<?>) member, arguments));
            List<Object> name = AnswerWriter.list(member.getName());
            Object changes = changes(fieldsOf(shape, agents.get(number)), new HashMap<>());
            return AnswerWriter.list("object", number, name, AnswerWriter.list(), changes);
        }
        Object agent = agents.get(number);
        for (int index = order.get("skip").integer(); index < first; index += 2) {
            shape.fields
                    .get(shape.names.indexOf(values.get(index)))
                    .set(agent, values.get(index + 1));
        }
        Map<String, Object> before = fieldsOf(shape, agent);
        member.setAccessible(true);
        Object result = ((Method) member).invoke(agent, arguments);
        Object answer = new AnswerWriter(receiver, agents).write(result, 0);
        Map<String, Object> fields = fieldsOf(shape, agent), changes = changes(fields, before);
        boolean isAlone = fields.isEmpty() && ((List<?>) changes.get("lent")).isEmpty();
        return isAlone ? answer : AnswerWriter.list("same", changes, 0, answer);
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
                lent.add(AnswerWriter.list(copy.number, writer.byValue(copy.value, 0)));
            }
        }
        Map<String, Object> changes = new TreeMap<>();
        changes.put("fields", fields);
        changes.put("lent", lent);
        return changes;
    }
}
