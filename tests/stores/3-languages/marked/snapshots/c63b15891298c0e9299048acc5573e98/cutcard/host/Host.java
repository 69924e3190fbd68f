package cutcard.host;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;

/** The main loop of a Java player's process. Its one argument is the player's class. */
public final class Host {
    private static final int FRAMES_KEPT = 12;
    private static final String NOT_THE_STUDENTS =
            "(javax?|jdk|sun|cutcard)\\..*|foop\\.(Card|Hand|Player)(\\$.*)?";

    // Given up to leave room for reporting an OutOfMemoryError.
    private static byte[] reserve = new byte[1 << 20];

    public static void main(String[] arguments) throws IOException {
        BufferedReader requests =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        OutputStream replies = new FileOutputStream(FileDescriptor.out);
        PrintStream log = new PrintStream(new FileOutputStream(FileDescriptor.err), true, "UTF-8");
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(log);
        System.setErr(log);

        String doing = "";
        try {
            Json start = Json.parse(requests.readLine());
            Class<?> player = Class.forName(arguments[0]);
            Seat seat =
                    foop.Player.class.isAssignableFrom(player)
                            ? new BlackjackSeat(player, start)
                            : new HighLowSeat(player, start);
            send(replies, "{\"name\":" + Json.quote(seat.name()) + ",\"events\":" + seat.events());

            for (String line; (line = requests.readLine()) != null; ) {
                Json message = Json.parse(line);
                for (Json event : message.get("events").list()) {
                    doing = event.get("event").text();
                    seat.hear(doing, event);
                }
                Object answer = null;
                if (message.get("ask") != null) {
                    doing = message.get("ask").text();
                    answer = seat.answer(doing, message.get("view"));
                }
                send(replies, "{\"id\":" + message.get("id").integer() + ",\"answer\":" + answer);
            }
        } catch (Throwable error) {
            reserve = null;
            send(replies, "{\"error\":" + describe(error, doing));
        }
        Runtime.getRuntime().halt(0); // without waiting for the player's threads
    }

    private static void send(OutputStream replies, String unclosed) throws IOException {
        replies.write((unclosed + "}\n").getBytes(StandardCharsets.US_ASCII));
    }

    private static String describe(Throwable error, String doing) {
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
                + ",\"in\":" + Json.quote(doing) + "}";
    }
}
