package lab;

import java.util.*;

public class Board {
    public static class Hand extends ArrayList<String> {
        Hand(String... cards) { super(Arrays.asList(cards)); }
    }

    public final Cell[] cells = {new Cell('a'), Cell.WALL};
    public final List<Integer> history = new ArrayList<>();
    public Board before;

    public Board() {}

    Board(Board before) { this.before = before; }
}
