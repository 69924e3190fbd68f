import coins.*;

/** Write your player here. */
public class MyAgent extends Agent {
    public MyAgent(int seat) {
        super(seat);
    }

    @Override
    public Move choose(Row row) {
        return row.moves().get(0);
    }
}
