package coins;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Two agents take turns to take coins from the ends of a row, and the richer wins. To play:
 *
 * <pre>
 * javac -d classes coins/*.java MyAgent.java
 * java -cp classes coins.Game MyAgent MyAgent
 * </pre>
 */
public final class Game {
    private static final int COINS = 20;

    public static void main(String[] names) throws ReflectiveOperationException {
        Agent[] agents = new Agent[2];
        for (int seat = 0; seat < 2; seat++) {
            Class<?> type = Class.forName(names[seat]);
            agents[seat] = (Agent) type.getConstructor(int.class).newInstance(seat);
        }
        Random random = new Random();
        List<Integer> coins = new ArrayList<>();
        while (coins.size() < COINS) {
            coins.add(1 + random.nextInt(9));
        }
        Row row = new Row(coins);
        int[] worth = new int[2];
        for (int seat = 0; row.size() > 0; seat = 1 - seat) {
            System.out.println(row);
            worth[seat] += row.take(agents[seat].choose(row.copy()));
        }
        System.out.println("They have " + worth[0] + " " + worth[1]);
    }
}
