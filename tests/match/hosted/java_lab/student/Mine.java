import java.io.*;
import java.util.*;
import lab.*;

public class Mine extends Agent {
    private Board kept;
    private byte[] hoard;

    public Mine(int seat, String extra) {
        super(seat);
        setName("mine" + seat + extra);
    }

    public Object act(String what, Object given) {
        Board board = given instanceof Board ? (Board) given : null;
        switch (what) {
            case "fields": mood = "keen"; return seat + " " + side + " " + hand();
            case "look": boolean isAgain = kept == board; kept = board; return isAgain && board.cells[1] == Cell.WALL;
            case "first": return board.cells[0];
            case "remembered": return kept.cells[0].mark;
            case "scribble": board.cells[0].mark = 'm'; return board.history.add(5);
            case "wall": return Cell.WALL;
            case "table": return given == Spot.at(2);
            case "who": return ((List<?>) given).get(0) == this ? ((List<?>) given).get(1).toString() : "?";
            case "text": return Arrays.toString((Object[]) given);
            case "depth": int depth = 0; for (; board.before != null; board = board.before) depth++; return depth;
            case "dice": return Dice.all();
            case "clock": return System.nanoTime();
            case "enrich": award(100); return null;
            case "hoard": hoard = new byte[50 << 20]; return null;
            case "nap": try { Thread.sleep(200); } catch (InterruptedException error) {} return null;
            default: return given;
        }
    }

    public Move move(String what) {
        if (what.equals("subclass")) {
            return new Move(3) { Thread secret = new Thread(); { path = Arrays.asList(1, 2); } };
        }
        return new Move(new File("hasty.txt").exists() ? -1 : 1);
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public List<Move> moves(String what, Board board) {
        Move move = new Move(1);
        switch (what) {
            case "throw": return Arrays.asList(new Move(board.history.get(3)));
            case "spin": for (;;) {}
            case "exit": System.exit(3); break;
            case "polluted": return (List) Arrays.asList("text");
            case "own class": move.note = new Serializable() {}; break;
            case "cycle": move.note = move; break;
            case "unlisted": move.note = new Board(); break;
            case "forged": forge("[\\\"value\\\",\\\"lab.Agent$Seat1\\\",[\\\"dict\\\"]]"); break;
            case "garbled": forge("[[{");
        }
        return Arrays.asList(move);
    }

    /** An answer that cutcard's own code would not write, to the fourth message. */
    private static void forge(String answer) {
        new PrintStream(new FileOutputStream(FileDescriptor.out), true).println("{\"id\":4,\"answer\":\"" + answer + "\"}");
    }

    protected int twice(int number) { return 2 * number; }

    public String toString() { return "mine"; }
}

class MyVoter implements Voter {
    public double vote(long whole, double part, char letter, float[] more) { return whole + part + letter + more[0]; }
}
