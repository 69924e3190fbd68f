package cutcard.host;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An engine's end of `python_engine/java.py`. Its messages go out among what it prints, each after
 * a secret mark. The replies come on its real stdin. Whatever ends the match gets no reply.
 */
public final class Referee implements Thread.UncaughtExceptionHandler {
    static final String MARK = "cutcard.mark";

    private static final Map<Integer, RemoteSeat> SEATS = new Hashtable<>();
    static final AtomicInteger WAITING = new AtomicInteger(); // calls with no answer yet
    private static PrintStream out;
    private static Messages replies;

    /** A call failed in a league that forgives it. */
    public static final class NoAnswer extends RuntimeException {
        private final int seat;

        NoAnswer(int seat, String method) {
            super("seat " + seat + " gave no answer to " + method);
            this.seat = seat;
        }
    }

    private Referee() {}

    static boolean isConnected() {
        return out != null;
    }

    static void connect() throws IOException {
        out = System.out;
        replies = new Messages();
        System.setIn(new FileInputStream(System.getProperty("cutcard.stdin")));
        Thread.setDefaultUncaughtExceptionHandler(new Referee());
    }

    /** Null in a player's JVM. */
    static RemoteSeat seat(int number) {
        if (isConnected()) {
            SEATS.putIfAbsent(number, new RemoteSeat(number));
        }
        return SEATS.get(number);
    }

    /** Whether the game's `returns`, `lends` or `illegal` names the class, or one above it. */
    static boolean lists(String list, Class<?> type) {
        String names = System.getProperty("cutcard." + list).replace('$', '.');
        if (names.isEmpty()) {
            return false;
        }
        boolean isListed =
                ("," + names + ",").contains("," + type.getName().replace('$', '.') + ",");
        for (Class<?> each : type.getInterfaces()) {
            isListed |= lists(list, each);
        }
        return isListed || type.getSuperclass() != null && lists(list, type.getSuperclass());
    }

    static String ask(RemoteSeat seat, String name, Map<String, Object> order, byte[] call) {
        boolean wasInterrupted = Thread.currentThread().isInterrupted();
        if (seat.isAsked.getAndSet(true)) {
            end("gave_up");
        }
        Object answer = exchange(call, "call", seat.number, name, order);
        seat.isAsked.set(false);
        if (Thread.currentThread().isInterrupted() && !wasInterrupted) {
            end("gave_up");
        }
        if (answer == null) {
            throw new NoAnswer(seat.number, name);
        }
        return (String) answer;
    }

    /** The game has failed, unless it was the doing of one of the suspects. */
    static Error fail(String why, int... suspects) {
        return end("fail", why, suspects);
    }

    /** For a message that ends the match. It never returns, though the compiler may think so. */
    static Error end(Object... message) {
        exchange(new byte[0], message);
        return new AssertionError("the match is over");
    }

    private static synchronized Object exchange(byte[] call, Object... message) {
        try {
            send(message, call);
            Json reply;
            while ((reply = replies.next()) != null && reply.get("show") != null) {
                send(SEATS.get(reply.get("show").integer()).lastArguments(), new byte[0]);
            }
            if (reply != null && !out.checkError()) {
                return reply.get("answer").value;
            }
        } catch (IOException error) {
            error.printStackTrace();
        }
        Runtime.getRuntime().halt(1);
        return null;
    }

    /** In one write, so that nothing that another thread prints can come in between. */
    private static void send(Object message, byte[] call) throws IOException {
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        String line = System.getProperty(MARK) + Json.write(message) + "\n";
        whole.write(line.getBytes(StandardCharsets.US_ASCII));
        whole.write(call);
        whole.writeTo(out);
        out.flush();
    }

    @Override
    public void uncaughtException(Thread thread, Throwable error) {
        error.printStackTrace();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = error; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause instanceof NoAnswer) {
                end("unanswered", ((NoAnswer) cause).seat);
            }
            if (cause instanceof NoSuchMethodException) {
                SeatClass.blameForLackOf(String.valueOf(cause.getMessage()));
            }
            if (lists("illegal", cause.getClass())) {
                String type = cause.getClass().getSimpleName();
                StackTraceElement[] frames = cause.getStackTrace();
                String why = cause.getMessage() == null ? type : type + ": " + cause.getMessage();
                end("refuse", why, type + " " + (frames.length > 0 ? frames[0] : ""));
            }
        }
        StringBuilder trace = new StringBuilder(error.toString());
        StackTraceElement[] frames = error.getStackTrace();
        for (int index = 0; index < Math.min(frames.length, 8); index++) {
            trace.append("\n  at ").append(frames[index]);
        }
        fail(trace.toString());
    }

    // An engine calls these two in place of the JDK's, so that its own timeouts cannot go unseen.

    public static Object get(Future<?> future, long time, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        try {
            return future.get(time, unit);
        } catch (TimeoutException error) {
            throw end("gave_up");
        }
    }

    public static void join(Thread thread, long millis) throws InterruptedException {
        thread.join(millis);
        if (thread.isAlive() && WAITING.get() > 0) {
            end("gave_up");
        }
    }
}
