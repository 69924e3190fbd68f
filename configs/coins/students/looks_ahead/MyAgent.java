import coins.*;

/** Looks six moves ahead. */
public class MyAgent extends Agent {
    public MyAgent(int seat) {
        super(seat);
    }

    @Override
    public Move choose(Row row) {
        Move best = null;
        for (Move move : row.moves()) {
            if (best == null || lead(row, move, 5) > lead(row, best, 5)) {
                best = move;
            }
        }
        return best;
    }

    /** What the move gains, less the most that the rival can then gain. */
    private static int lead(Row row, Move move, int depth) {
        Row after = row.copy();
        int gain = after.take(move);
        if (depth == 0 || after.size() == 0) {
            return gain;
        }
        int reply = Integer.MIN_VALUE;
        for (Move next : after.moves()) {
            reply = Math.max(reply, lead(after, next, depth - 1));
        }
        return gain - reply;
    }
}
