package lab;

import java.security.SecureRandom;
import java.util.*;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

public class Dice extends Random {
    /** A draw by each way to ask for chance. The last has a seed of its own. */
    public static Object[] all() {
        List<Integer> cards = new ArrayList<>(Arrays.asList(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
        Collections.shuffle(cards);
        return Ways.all(cards.hashCode());
    }

    static class Ways {
        static Object[] all(int shuffled) {
            Supplier<Random> maker = Random::new;
            Random reseeded = new Random(0);
            reseeded.setSeed(System.nanoTime());
            return new Object[] {
                shuffled, new Random().nextInt(), new Random().nextInt(), Math.random(), new Dice().nextInt(),
                maker.get().nextInt(), new Random(System.currentTimeMillis()).nextInt(), reseeded.nextInt(),
                ThreadLocalRandom.current().nextInt(5, 1 << 30), new SplittableRandom().nextInt(),
                new SecureRandom().nextInt(), UUID.randomUUID().toString(), new Random(42).nextInt()
            };
        }
    }
}
