package cutcard.host;

import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.atomic.AtomicBoolean;

/** A player's process, as an engine's JVM sees it. */
final class RemoteSeat {
    final int number;
    final Sender sender;
    final AtomicBoolean isAsked = new AtomicBoolean();

    private final Map<Integer, WeakReference<Object>> agents = new HashMap<>();
    private int made;
    private boolean isNew = true; // to the player, which may have served an earlier round's JVM
    private byte[] lastCall;
    private int lastCount; // of its values that are arguments

    RemoteSeat(int number) {
        this.number = number;
        sender = new Sender(number);
    }

    /** The student's class: the key of each method, and a list of types for each constructor. */
    List<?> outline(Class<?> base) {
        Map<String, Object> order = order("import", base);
        order.put("import", Work.SUBCLASS + base.getName());
        order.put("afresh", isNew);
        isNew = false;
        Referee.ask(this, "import " + base.getName(), order, new byte[0]);
        order = order("outline", base);
        order.put("call", 1); // only an import has none
        String text = Referee.ask(this, "__class__", order, new byte[1]);
        try {
            return (List<?>) Messages.parse(text);
        } catch (RuntimeException | StackOverflowError error) {
            throw Referee.end("expel", number, "it is not well formed");
        }
    }

    static Map<String, Object> order(String action, Class<?> base) {
        Map<String, Object> order = new TreeMap<>();
        order.put("do", action);
        order.put("base", base.getName());
        return order;
    }

    /** Gives a new agent's number. The player can then let go of those that the engine has. */
    synchronized int add(Object agent, Map<String, Object> order) {
        if (!agents.isEmpty()) {
            System.gc();
        }
        for (Iterator<WeakReference<Object>> each = agents.values().iterator(); each.hasNext(); ) {
            if (each.next().get() == null) {
                each.remove();
            }
        }
        order.put("keep", new ArrayList<>(agents.keySet()));
        agents.put(++made, new WeakReference<>(agent));
        return made;
    }

    Object agent(int number) {
        return agents.containsKey(number) ? agents.get(number).get() : null;
    }

    /** Its values are the arguments that are lent, then some fields, and then all the arguments. */
    String ask(String name, Map<String, Object> order, List<Object> fields, Object[] arguments) {
        List<Object> values = new ArrayList<>();
        for (Object argument : arguments) {
            if (argument != null && Referee.lists("lends", argument.getClass())) {
                values.add(argument);
            }
        }
        int lending = values.size();
        values.addAll(fields);
        values.addAll(Arrays.asList(arguments));
        byte[] call;
        try {
            call = sender.message(values, lending);
        } catch (Exception error) {
            String why =
                    error instanceof Sender.Unsendable
                            ? "they hold " + error.getMessage()
                            : "" + error;
            throw Referee.fail("the arguments of " + name + " cannot be sent: " + why);
        }
        if (!name.equals(StandIn.NAMING)) {
            lastCall = call;
            lastCount = arguments.length;
        }
        order.put("call", call.length);
        order.put("skip", lending);
        return Referee.ask(this, name, order, call);
    }

    /** From what was sent, since the engine's objects may have changed, and now hold secrets. */
    String lastArguments() {
        try {
            List<Object> values = new Receiver(null).values(lastCall);
            return Shown.all(values.subList(values.size() - lastCount, values.size()), 3);
        } catch (Exception | StackOverflowError error) {
            return "";
        }
    }
}
