import coins.*;

/** Takes two coins, even when only one is left. */
public class MyAgent extends Agent {
    public MyAgent(int seat) {
        super(seat);
    }

    @Override
    public Move choose(Row row) {
        return new Move(Move.End.LEFT, 2);
    }
}
