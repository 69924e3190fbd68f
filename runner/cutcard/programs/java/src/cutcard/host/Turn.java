package cutcard.host;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/**
 * One message's work, in a league that cuts a player off when its time is up. It has a thread of
 * its own, so that the next message can end it.
 */
public final class Turn extends Thread implements Thread.UncaughtExceptionHandler {
    /** Not an Exception, which the player might catch and ignore. */
    private static final class TimeUp extends Error {}

    private static final OutputStream REPLIES = new FileOutputStream(FileDescriptor.out);
    private static Turn current; // null between turns

    private final Seat seat;
    private final Json message;

    Turn(Seat seat, Json message) {
        super("main");
        this.seat = seat;
        this.message = message;
        setUncaughtExceptionHandler(this);
    }

    @Override
    public void run() {
        Host.handle(seat, message);
    }

    @Override
    public void uncaughtException(Thread thread, Throwable error) {} // it was only being ended

    void begin() {
        synchronized (Turn.class) {
            current = this;
        }
        start();
    }

    /** Waits for its end, which is forced if it has not replied. */
    @SuppressWarnings({"deprecation", "removal"})
    void end() throws InterruptedException {
        synchronized (Turn.class) {
            if (current == this) {
                current = null;
                Clock.lap();
            }
        }
        for (join(1); isAlive(); join(2)) {
            interrupt();
            try {
                stop();
            } catch (UnsupportedOperationException | NoSuchMethodError fromJava20) {
                // It ends at its next call of propose or timeLeft.
            }
        }
    }

    public static synchronized void propose(Object answer) {
        endIfCutOff();
        if (current != null && !Clock.isSurelyOver()) {
            int id = current.message.get("id").integer();
            send("{\"id\":" + id + ",\"propose\":" + Json.write(answer));
        }
    }

    static synchronized void reply(String unclosed) {
        endIfCutOff();
        current = null;
        Clock.lap();
        send(unclosed);
    }

    static synchronized void endIfCutOff() {
        if (currentThread() instanceof Turn && currentThread() != current) {
            throw new TimeUp();
        }
    }

    static void send(String unclosed) {
        try {
            REPLIES.write((unclosed + "}\n").getBytes(StandardCharsets.US_ASCII));
        } catch (IOException refereeHasGone) {
            Runtime.getRuntime().halt(0);
        }
    }
}
