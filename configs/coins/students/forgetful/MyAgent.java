import coins.*;

/** Forgets that the last coin's place is one less than the size. */
public class MyAgent extends Agent {
    public MyAgent(int seat) {
        super(seat);
    }

    @Override
    public Move choose(Row row) {
        Move.End end = row.get(0) > row.get(row.size()) ? Move.End.LEFT : Move.End.RIGHT;
        return new Move(end, 1);
    }
}
