package coins;

/** Takes one or two coins from one end of the row. */
public final class Move {
    public enum End { LEFT, RIGHT }

    public final End end;
    public final int count;

    public Move(End end, int count) {
        this.end = end;
        this.count = count;
    }

    @Override
    public String toString() {
        return count + " from the " + end;
    }
}
