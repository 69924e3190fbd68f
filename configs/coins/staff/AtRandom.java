import coins.*;
import java.util.List;

/** Makes any legal move. */
public class AtRandom extends Agent {
    public AtRandom(int seat) {
        super(seat);
    }

    @Override
    public Move choose(Row row) {
        List<Move> moves = row.moves();
        return moves.get((int) (Math.random() * moves.size()));
    }
}
