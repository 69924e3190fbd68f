package cutcard;

import cutcard.host.Clock;
import java.util.Map;
import java.util.Random;

/**
 * A player for any game. Values are JSON's: Boolean, Integer (or Long), Double, String, List, Map
 * and null. An answer may also be an array or an enum's constant.
 */
public abstract class Player {
    // These are set after the constructor has run, and before initialize().
    protected int seat;
    protected int seats;
    protected int rounds;
    protected Map<String, Object> rules;
    /** Seeded for this seat and deal, so that a match can be repeated. */
    protected Random random;

    public String name() {
        return getClass().getSimpleName();
    }

    public void initialize() {}

    public abstract Object answer(String question, Map<String, Object> view);

    public void event(String name, Map<String, Object> data) {}

    /** Seconds of CPU time that this reply may still use. */
    public double timeLeft() {
        return Clock.left();
    }

    /** Names the answer to play if time runs out, in a league with `on_timeout: substitute`. */
    public void propose(Object answer) {
        cutcard.host.Turn.propose(answer);
    }
}
