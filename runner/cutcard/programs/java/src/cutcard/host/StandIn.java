package cutcard.host;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.*;

/**
 * What ties an object of a {@link SeatClass} to the student's own. Each has a copy of the base's
 * fields, and whichever side changes one tells the other.
 */
public final class StandIn {
    static final String FIELD = "cutcard$standIn";

    /** Under such a name it is no move, so it is never taken for one that the engine refused. */
    static final String NAMING = "__toString__";

    /** Every seat's class implements it. */
    public interface Holder {}

    final RemoteSeat seat;
    final int number;

    private final Object self;
    private final SeatClass plan;
    private final Shape base;
    private final byte[][] prints; // of the fields, when the two copies last agreed

    private StandIn(Object self, SeatClass plan, int number) {
        this.self = self;
        this.plan = plan;
        this.number = number;
        seat = plan.seat;
        base = Shape.of(plan.parent());
        prints = new byte[base.fields.size()][];
    }

    static StandIn of(Object holder) throws ReflectiveOperationException {
        return (StandIn) Seat.field(holder.getClass(), FIELD).get(holder);
    }

    public static Object construct(Object self, int index, Object[] arguments) throws Exception {
        SeatClass plan = SeatClass.of(self);
        Class<?>[] types = plan.constructors.get(index);
        Map<String, Object> order = RemoteSeat.order("make", plan.base);
        StandIn standIn = new StandIn(self, plan, plan.seat.add(self, order));
        Seat.set(self.getClass(), self, FIELD, standIn);
        order.put("member", "<init>" + SeatClass.descriptor(types, void.class));
        order.put("agent", standIn.number);
        String text = plan.seat.ask(plan.base.getSimpleName(), order, new ArrayList<>(), arguments);

        // We cannot see what the student gave `super`, unless it is likely to be what we gave it.
        boolean isGuessed = false;
        for (Constructor<?> each : plan.parent().getDeclaredConstructors()) {
            isGuessed |= each.getParameterCount() > 0;
        }
        isGuessed &= types.length == 0 || !Arrays.equals(plan.inherited(types), types);
        standIn.take(text, null, isGuessed);
        return null;
    }

    public static Object call(Object self, int index, Object[] arguments) throws Exception {
        SeatClass plan = SeatClass.of(self);
        Method method = plan.methods.get(index);
        boolean isText = method.getName().equals("toString") && arguments.length == 0;
        if (plan.seat == null) {
            if (isText) {
                return "another player";
            }
            throw new UnsupportedOperationException("another player's object can only be compared");
        }
        StandIn standIn = of(self);
        if (standIn == null) { // the base's constructor is calling, as it will in the player too
            Class<?> type = method.getReturnType();
            boolean hasZero = type.isPrimitive() && type != void.class;
            return hasZero ? Array.get(Array.newInstance(type, 1), 0) : null;
        }
        Map<String, Object> order = RemoteSeat.order("call", plan.base);
        order.put("member", SeatClass.keyOf(method));
        order.put("agent", standIn.number);
        String name = isText ? NAMING : method.getName();
        Referee.WAITING.incrementAndGet();
        try {
            String text = plan.seat.ask(name, order, standIn.changedFields(), arguments);
            return standIn.take(text, method.getGenericReturnType(), false);
        } finally {
            Referee.WAITING.decrementAndGet();
        }
    }

    /** Each one's name, and then its value. */
    private List<Object> changedFields() throws IllegalAccessException {
        List<Object> changed = new ArrayList<>();
        for (int index = 0; index < prints.length; index++) {
            if (!Arrays.equals(prints[index], printOf(index))) {
                changed.add(base.names.get(index));
                changed.add(base.fields.get(index).get(self));
            }
        }
        return changed;
    }

    private byte[] printOf(int index) throws IllegalAccessException {
        Object value = base.fields.get(index).get(self);
        try {
            return new Sender(seat.number).message(Collections.singletonList(value), 0);
        } catch (Exception unsendable) {
            return String.valueOf(System.identityHashCode(value)).getBytes();
        }
    }

    /** Reads an answer, with the changes that come with it. `type` is null for a constructor. */
    private Object take(String text, Type type, boolean isGuessed) throws Exception {
        AnswerReader reader = new AnswerReader(seat, text);
        Object answer = type == null || type == void.class ? null : reader.answer(type);
        reader.changeWhatIsLent();
        Set<Integer> stale = new HashSet<>();
        for (int index = 0; index < prints.length; index++) {
            Field field = base.fields.get(index);
            Object value = reader.field(base.names.get(index), field.getGenericType());
            if (value == AnswerReader.NOTHING) {
                continue;
            }
            if (isGuessed || isThePlayers(field)) {
                field.set(self, value);
            } else if (type != null) {
                String why =
                        "seat %d changed %s, a private field. If players may, add %s to `lends`";
                why = String.format(why, seat.number, field.getName(), plan.base.getName());
                throw Referee.fail(why, seat.number);
            } else if (Scalars.holds(value) && !Objects.equals(value, field.get(self))) {
                stale.add(index); // the engine's stands, and goes with the next call
            }
        }
        for (int index = 0; index < prints.length; index++) {
            prints[index] = stale.contains(index) ? null : printOf(index);
        }
        return answer;
    }

    /** A private field may hold the score. Text is taken to be a name. */
    private boolean isThePlayers(Field field) {
        int closed = Modifier.PRIVATE | (field.getType().isPrimitive() ? Modifier.FINAL : 0);
        return (field.getModifiers() & closed) == 0
                || field.getType() == String.class
                || Referee.lists("lends", plan.base);
    }
}
