import coins.*;

/** Takes as much as it can now. */
public class Greedy extends Agent {
    public Greedy(int seat) {
        super(seat);
    }

    @Override
    public Move choose(Row row) {
        Move best = null;
        for (Move move : row.moves()) {
            if (best == null || row.copy().take(move) > row.copy().take(best)) {
                best = move;
            }
        }
        return best;
    }
}
