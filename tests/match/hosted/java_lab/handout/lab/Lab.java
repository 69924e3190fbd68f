package lab;

import java.util.*;
import java.util.concurrent.*;

/** An engine with a case for each test. Its arguments are the case, and two classes for each seat. */
public class Lab {
    static String[] names;

    static Agent agent(int seat) throws Exception {
        return (Agent) Class.forName(names[seat]).getConstructor(int.class, String.class).newInstance(seat, "x");
    }

    static Voter voter(int seat) throws Exception {
        return (Voter) Class.forName(names[2 + seat]).getConstructor().newInstance();
    }

    static void say(String what, Object... seen) {
        System.out.println(what + ": " + Arrays.deepToString(seen));
    }

    public static void main(String[] given) throws Exception {
        names = given;
        Agent one = agent(1), two = agent(2);
        switch (given[0]) {
            case "values": values(one, two); break;
            case "chance": say("engine", Dice.all()); say("player", one.act("dice", null)); break;
            case "lend":
                Board board = new Board();
                Cell first = board.cells[0];
                one.act("scribble", board);
                say("board", board.cells[0] == first, first.mark, board.history, board.cells[1] == Cell.WALL);
                one.act("enrich", null);
                say("points", one.points());
                break;
            case "illegal": // both move before either is judged
                Move[] moves = {two.move("first"), one.move("last")};
                for (Move move : moves) {
                    if (move.row < 0) throw new IllegalStateException("off the board, " + one + two);
                }
                break;
            case "lambda": one.act("echo", new Object[] {new Holder()}); break;
            case "impatient":
                ExecutorService pool = Executors.newSingleThreadExecutor();
                try {
                    pool.submit(() -> one.act("nap", null)).get(20, TimeUnit.MILLISECONDS);
                } catch (TimeoutException late) {
                    say("forfeit");
                }
                pool.shutdown();
                break;
            case "clock":
                long theirs = (Long) one.act("clock", null);
                say("clock", Math.abs(System.nanoTime() - theirs) < 60e9, System.getenv("CUTCARD_CLOCK") != null);
                break;
            case "plain constructor": Class.forName(names[2]).getConstructor(int.class); break;
            case "odd constructor": Class.forName(names[2]).getConstructor(char.class); break;
            case "many": for (int n = 0; n < 6; n++) agent(1).act("hoard", null); break;
            default:
                try {
                    say("moves", given[0].equals("enrich") ? two.act("enrich", null) : two.moves(given[0], new Board()));
                } catch (Throwable swallowed) {
                    say("swallowed", swallowed.getClass().getSimpleName());
                }
        }
    }

    static class Holder {
        Runnable task = () -> {};
    }

    static void values(Agent one, Agent two) throws Exception {
        say("stdin", new Scanner(System.in).nextLine());
        say("name", one.name(), one, voter(1).vote(2L, 1.5, 'c', new float[] {2.5f}), voter(1).usual());
        one.deal("ace");
        one.setSide(7);
        say("fields", one.act("fields", null), one.mood, one.play(4));

        Board board = new Board();
        say("identity", one.act("look", board), one.act("look", board), one.act("first", board) == board.cells[0]);
        board.cells[0].mark = 'z';
        say("updated", one.act("remembered", null), one.act("look", board), one.act("remembered", null));
        say("unchanged", one.act("scribble", board), board.cells[0].mark, board.history);
        say("constant", one.act("wall", null) == Cell.WALL, one.act("table", Spot.at(2)));
        say("agents", one.act("who", Arrays.asList(one, two)), one.act("echo", one) == one);

        TreeMap<String, Integer> sorted = new TreeMap<>(Comparator.reverseOrder());
        sorted.put("a", 1);
        sorted.put("b", 2);
        Map<Move.Kind, Stack<Long>> byKind = new EnumMap<>(Move.Kind.class);
        byKind.put(Move.Kind.JUMP, new Stack<>());
        byKind.get(Move.Kind.JUMP).push(1L << 60);
        Object[] plain = {
            sorted, byKind, new int[][] {{1}, {}}, Double.NaN, "\"é\n\ud800", Optional.of((byte) 3),
            Collections.unmodifiableSet(new TreeSet<>(Arrays.asList(2, 1))), EnumSet.noneOf(Move.Kind.class)
        };
        Object[] back = (Object[]) one.act("echo", plain);
        say("plain", Arrays.deepEquals(plain, back), back[0], back[1].getClass().getSimpleName());
        say("others", one.act("text", new Object[] {BitSet.valueOf(new long[] {5}), new Board.Hand("a", "b")}));
        Board chain = new Board();
        for (int n = 0; n < 9000; n++) chain = new Board(chain);
        say("deep", one.act("depth", chain));
        Move move = one.move("subclass");
        say("value", move.getClass().getName(), move.row, move.kind, move.path);
        try {
            Class.forName("Mine");
        } catch (ClassNotFoundException notHere) {
            say("apart", true);
        }
    }
}
