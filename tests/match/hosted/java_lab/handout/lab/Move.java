package lab;

import java.util.List;

public class Move {
    public enum Kind { STEP, JUMP }

    public final int row;
    public Kind kind = Kind.JUMP;
    public List<Integer> path;
    public Object note;

    public Move(int row) { this.row = row; }
}
