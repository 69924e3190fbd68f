package cutcard.host;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Writes a {@link SeatClass}, as in chapter 4 of the JVM's specification. */
final class SeatClassFile {
    private static final String STAND_IN = "cutcard.host.StandIn";
    private static final byte[] JAVA_8 = {-54, -2, -70, -66, 0, 0, 0, 52, 0, 1}; // an empty pool
    private static final int PUSH = 0x11, CONSTANT = 0x13, LOAD = 0x15, THIS = 0x2a, STORE = 0x53;
    private static final int DUP = 0x59, RETURN = 0xac, END = 0xb1, ARRAY = 0xbd, CAST = 0xc0;
    private static final int VIRTUAL = 0xb6, SPECIAL = 0xb7, STATIC = 0xb8;
    private static final int[] ZEROS = {0x03, 0x09, 0x0b, 0x0e, 0x01}; // by `sort`

    private final SeatClass plan;
    private final Pool pool = new Pool(JAVA_8);
    private final ByteArrayOutputStream code = new ByteArrayOutputStream();

    SeatClassFile(SeatClass plan) {
        this.plan = plan;
    }

    byte[] write() throws IOException {
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(rest);
        shorts(
                out,
                Modifier.PUBLIC,
                pool.addClass(plan.name),
                pool.addClass(plan.parent().getName()));
        shorts(out, plan.base.isInterface() ? 2 : 1, pool.addClass(StandIn.Holder.class.getName()));
        if (plan.base.isInterface()) {
            shorts(out, pool.addClass(plan.base.getName()));
        }
        int field = pool.addText(StandIn.FIELD),
                type = pool.addText(SeatClass.letters(Object.class));
        shorts(out, 1, Modifier.PRIVATE | Modifier.TRANSIENT, field, type, 0);
        shorts(out, plan.constructors.size() + plan.methods.size());
        for (int index = 0; index < plan.constructors.size(); index++) {
            callSuper(plan.constructors.get(index));
            forward(out, "<init>", index, plan.constructors.get(index), void.class);
        }
        for (int index = 0; index < plan.methods.size(); index++) {
            Method method = plan.methods.get(index);
            forward(
                    out,
                    method.getName(),
                    index,
                    method.getParameterTypes(),
                    method.getReturnType());
        }
        shorts(out, 0);
        return pool.followedBy(rest.toByteArray());
    }

    private void callSuper(Class<?>[] types) throws IOException {
        Class<?>[] inherited = plan.inherited(types);
        code.write(THIS);
        int slot = 1;
        for (Class<?> type : inherited) {
            if (Arrays.equals(inherited, types)) {
                slot = load(type, slot);
            } else {
                pushBlank(type);
            }
        }
        emit(
                SPECIAL,
                plan.parent().getName(),
                "<init>",
                SeatClass.descriptor(inherited, void.class));
    }

    private void pushBlank(Class<?> type) throws IOException {
        if (type == String.class) {
            op(CONSTANT, pool.add(Pool.STRING, pool.addText("")));
        } else {
            code.write(ZEROS[sort(type)]);
        }
    }

    /** As `return (Result) StandIn.call(this, index, new Object[] {arguments})`. */
    private void forward(
            DataOutputStream out, String method, int index, Class<?>[] types, Class<?> result)
            throws IOException {
        code.write(THIS);
        op(PUSH, index);
        op(PUSH, types.length);
        op(ARRAY, pool.addClass("java.lang.Object"));
        int slot = 1;
        for (int place = 0; place < types.length; place++) {
            code.write(DUP);
            op(PUSH, place);
            slot = load(types[place], slot);
            Class<?> box = Scalars.boxed(types[place]);
            if (box != types[place]) {
                emit(
                        STATIC,
                        box.getName(),
                        "valueOf",
                        SeatClass.descriptor(new Class<?>[] {types[place]}, box));
            }
            code.write(STORE);
        }
        String target = method.equals("<init>") ? "construct" : "call";
        emit(
                STATIC,
                STAND_IN,
                target,
                "(Ljava/lang/Object;I[Ljava/lang/Object;)Ljava/lang/Object;");
        if (result != void.class) {
            op(CAST, pool.addClass(Scalars.boxed(result).getName()));
            if (result.isPrimitive()) {
                String box = Scalars.boxed(result).getName();
                emit(VIRTUAL, box, result.getName() + "Value", "()" + SeatClass.letters(result));
            }
        }
        code.write(result == void.class ? END : RETURN + sort(result));

        shorts(
                out,
                Modifier.PUBLIC,
                pool.addText(method),
                pool.addText(SeatClass.descriptor(types, result)));
        shorts(out, 1, pool.addText("Code"), 0, 12 + code.size());
        shorts(out, 256, slot, 0, code.size()); // its stack, its variables and its length
        code.writeTo(out);
        code.reset();
        shorts(out, 0, 0); // with no handlers or attributes
    }

    /** Gives the slot of the next argument. */
    private int load(Class<?> type, int slot) {
        code.write(LOAD + sort(type));
        code.write(slot);
        return slot + (type == long.class || type == double.class ? 2 : 1);
    }

    /** Instructions come in fives: for an int, a long, a float, a double and an object. */
    private static int sort(Class<?> type) {
        return type.isPrimitive() ? "JFD".indexOf(SeatClass.letters(type)) + 1 : 4;
    }

    private void emit(int call, String owner, String method, String type) throws IOException {
        op(call, pool.addMethod(owner, method, type));
    }

    private void op(int instruction, int operand) throws IOException {
        code.write(instruction);
        shorts(new DataOutputStream(code), operand);
    }

    private static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }
}
