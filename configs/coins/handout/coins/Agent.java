package coins;

/** Extend this class, with a public constructor that takes your seat. */
public abstract class Agent {
    /** 0 if you move first, and 1 if you move second. */
    protected final int seat;

    protected Agent(int seat) {
        this.seat = seat;
    }

    /** Your move. The row is a copy, and is never empty. */
    public abstract Move choose(Row row);
}
