package cutcard.host;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** The CPU time of the whole process, as the referee charges it: its compiler's and collector's too. */
public final class Clock {
    // The JVM reads it in steps of 10 or 16 ms, and the reply has yet to be sent.
    private static final double RESERVE = 0.04;

    private static OperatingSystemMXBean system;
    private static Json limits;
    private static double move;
    private static double matchLeft;
    private static double since;

    private Clock() {}

    /** Loading the classes that read it would slow the start of a player that never looks. */
    static void wind(Json given) {
        if (Boolean.getBoolean("cutcard.clock")) {
            system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
            limits = given;
            ask(null);
            matchLeft = limits.get("match").number();
            begin();
        }
    }

    /** A reply may have a limit of its own. */
    static void ask(Json own) {
        if (limits != null) {
            move = (own == null ? limits.get("move") : own).number();
        }
    }

    static void begin() {
        since = now();
    }

    static void lap() {
        double now = now();
        matchLeft -= now - since;
        since = now;
    }

    public static double left() {
        Turn.endIfCutOff();
        if (system == null) {
            throw new IllegalStateException("timeLeft() works only in a match");
        }
        return Math.max(Math.min(move, matchLeft) - (now() - since) - RESERVE, 0);
    }

    /** The referee may be too late to tell whether a proposal was in time. */
    static boolean isSurelyOver() {
        return system != null && now() - since > move + RESERVE;
    }

    private static double now() {
        return system == null ? 0 : system.getProcessCpuTime() / 1e9;
    }
}
