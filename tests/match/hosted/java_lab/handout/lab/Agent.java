package lab;

import java.util.*;

public abstract class Agent {
    protected final int seat;
    protected int side;
    public String mood = "calm";
    private String name;
    private int points;
    private final List<String> hand = new ArrayList<>();

    protected Agent(int seat) { this.seat = seat; }

    public abstract Object act(String what, Object given);
    public abstract Move move(String what);
    public abstract List<Move> moves(String what, Board board);
    protected abstract int twice(int number);

    public final int play(int number) { return twice(number) + 1; }
    public final void deal(String card) { hand.add(card); }
    public final int points() { return points; }
    public final String name() { return name; }
    public void setSide(int side) { this.side = side; }
    protected final void setName(String name) { this.name = name; }
    protected final void award(int more) { points += more; }
    protected final List<String> hand() { return hand; }
}
