package cutcard.host;

import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayDeque;
import java.util.Queue;

/** The main loop of a Java player's process. Its one argument is the player's class. */
public final class Host {
    private static final int FRAMES_KEPT = 12;
    private static final String NOT_THE_STUDENTS =
            "(javax?|jdk|sun|cutcard)\\..*|foop\\.(Card|Hand|Player)(\\$.*)?";

    // Given up to leave room for reporting an OutOfMemoryError.
    private static byte[] reserve = new byte[1 << 20];
    // It keeps what a forgiven fault left undelivered.
    private static final Queue<Json> UNHEARD = new ArrayDeque<>();

    public static void main(String[] arguments) throws IOException {
        Messages messages = new Messages();
        PrintStream log = new PrintStream(new FileOutputStream(FileDescriptor.err), true, "UTF-8");
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(log);
        System.setErr(log);

        try {
            Json start = messages.next();
            Clock.wind(start.get("limits"));
            Seat seat = seat(Class.forName(arguments[0]), start);
            Clock.begin();
            Turn.send("{\"name\":" + Json.quote(seat.name()) + ",\"events\":" + seat.events());

            Turn turn = null;
            boolean mayBeCutOff = start.get("on_timeout") != null;
            for (Json message; (message = messages.next()) != null; ) {
                if (turn != null) {
                    turn.end();
                }
                for (Json event : message.get("events").list()) {
                    UNHEARD.add(event); // addAll would set up lambdas, which is slow
                }
                if (!mayBeCutOff) {
                    handle(seat, message);
                } else {
                    turn = new Turn(seat, message);
                    turn.begin();
                }
            }
        } catch (Throwable error) {
            Turn.send("{\"error\":" + describe(error, ""));
        }
        Runtime.getRuntime().halt(0); // without waiting for the player's threads
    }

    static void handle(Seat seat, Json message) {
        Json ask = message.get("ask");
        String question = ask == null ? "" : ask.text();
        String doing = "";
        String outcome;
        Clock.ask(message.get("limit"));
        try {
            for (Json event; (event = UNHEARD.poll()) != null; ) {
                doing = event.get("event").text();
                seat.hear(doing, event);
            }
            doing = question;
            Object answer = question.isEmpty() ? null : seat.answer(question, message.get("view"));
            outcome = "\"answer\":" + Json.write(answer);
        } catch (Throwable error) { // the league may forgive it, so we go on
            Turn.endIfCutOff();
            outcome = "\"error\":" + describe(error, doing);
        }
        Turn.reply("{\"id\":" + message.get("id").integer() + "," + outcome);
    }

    private static Seat seat(Class<?> player, Json start) throws ReflectiveOperationException {
        if (foop.Player.class.isAssignableFrom(player)) {
            return new BlackjackSeat(player, start);
        }
        if (cutcard.HighLowPlayer.class.isAssignableFrom(player)) {
            return new HighLowSeat(player, start);
        }
        return new AnyGameSeat(player, start);
    }

    private static String describe(Throwable error, String doing) {
        reserve = null;
        while (error.getCause() != null
                && (error instanceof InvocationTargetException
                        || error instanceof ExceptionInInitializerError)) {
            error = error.getCause();
        }
        StringBuilder trace = new StringBuilder();
        int kept = 0;
        for (StackTraceElement frame : error.getStackTrace()) {
            if (!frame.getClassName().matches(NOT_THE_STUDENTS) && kept++ < FRAMES_KEPT) {
                trace.append("  at ").append(frame).append('\n');
            }
        }
        return "{\"type\":" + Json.quote(error.getClass().getSimpleName())
                + ",\"message\":" + Json.quote(error.getMessage() == null ? "" : error.getMessage())
                + ",\"traceback\":" + Json.quote(trace.toString())
                + ",\"in\":" + Json.quote(doing)
                + ",\"about\":" + Json.quote(about(error)) + "}";
    }

    /** Whether the error, or one that led to it, may be the doing of a limit. */
    private static String about(Throwable error) {
        for (int depth = 0; error != null && depth < FRAMES_KEPT; depth++) {
            if (error instanceof OutOfMemoryError) {
                StackTraceElement[] frames = error.getStackTrace();
                boolean starting = frames.length > 0 && frames[0].getMethodName().equals("start0");
                return starting ? "threads" : "memory";
            }
            if (error instanceof IOException) {
                return "io";
            }
            error = error.getCause();
        }
        return "";
    }
}
