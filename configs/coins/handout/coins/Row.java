package coins;

import java.util.ArrayList;
import java.util.List;

/** The values of the coins that are left, from left to right. */
public final class Row {
    private final List<Integer> coins;

    public Row(List<Integer> coins) {
        this.coins = new ArrayList<>(coins);
    }

    public Row copy() {
        return new Row(coins);
    }

    public int size() {
        return coins.size();
    }

    public int get(int place) {
        return coins.get(place);
    }

    public List<Move> moves() {
        List<Move> moves = new ArrayList<>();
        for (int count = 1; count <= Math.min(2, size()); count++) {
            moves.add(new Move(Move.End.LEFT, count));
            moves.add(new Move(Move.End.RIGHT, count));
        }
        return moves;
    }

    /** Removes the coins, and gives what they are worth. */
    public int take(Move move) {
        if (move == null || move.end == null || move.count < 1 || move.count > Math.min(2, size())) {
            throw new IllegalMoveException("cannot take " + move + " of " + this);
        }
        int worth = 0;
        for (int taken = 0; taken < move.count; taken++) {
            worth += coins.remove(move.end == Move.End.LEFT ? 0 : size() - 1);
        }
        return worth;
    }

    @Override
    public String toString() {
        return coins.toString();
    }
}
