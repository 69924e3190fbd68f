package cutcard.host;

import java.security.SecureRandom;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** What {@link Rewriter} has a class use in place of the JDK's unseeded generators. */
public final class Chance {
    private static final long STEP = 0x9e3779b97f4a7c15L;
    private static final AtomicLong COUNT = new AtomicLong();
    // With two keys, a player that works out one generator's seed learns nothing of the next.
    private static final long FIRST_KEY = key(1);
    private static final long SECOND_KEY = key(2);
    private static final Random SHARED = new Seeded();

    private Chance() {}

    private static long key(long key) {
        for (char letter : System.getProperty("cutcard.seed").toCharArray()) {
            key = mixed(key + STEP * letter);
        }
        return key;
    }

    private static long mixed(long bits) {
        bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 31);
    }

    public static long seed() {
        return mixed(mixed(FIRST_KEY + COUNT.addAndGet(STEP)) ^ SECOND_KEY);
    }

    public static double random() {
        return SHARED.nextDouble();
    }

    public static void shuffle(List<?> items) {
        Collections.shuffle(items, new Seeded());
    }

    public static UUID randomUUID() {
        return new UUID(seed() & ~0xf000L | 0x4000L, seed() >>> 2 | Long.MIN_VALUE); // of version 4
    }

    public static Random newRandom() {
        return new Random(seed());
    }

    public static SplittableRandom newSplittableRandom() {
        return new SplittableRandom(seed());
    }

    public static SecureRandom newSecureRandom() {
        return new Secure();
    }

    /** Takes the place of ThreadLocalRandom, and of Random as a superclass. */
    public static class Seeded extends Random {
        public Seeded() {
            super(seed());
        }

        public static Seeded current() {
            return (Seeded) SHARED;
        }

        // Random has these only from Java 17 on.
        public int nextInt(int origin, int bound) {
            return (int) nextLong(origin, bound);
        }

        public long nextLong(long bound) {
            return nextLong(0, bound);
        }

        public long nextLong(long origin, long bound) {
            check(origin < bound);
            return origin + Long.remainderUnsigned(nextLong(), bound - origin);
        }

        public double nextDouble(double bound) {
            return nextDouble(0, bound);
        }

        public double nextDouble(double origin, double bound) {
            check(origin < bound);
            return Math.min(origin + nextDouble() * (bound - origin), Math.nextDown(bound));
        }

        private static void check(boolean isInOrder) {
            if (!isInOrder) {
                throw new IllegalArgumentException("bound must be greater than origin");
            }
        }
    }

    private static final class Secure extends SecureRandom {
        @Override
        public void nextBytes(byte[] bytes) {
            for (int index = 0; index < bytes.length; index++) {
                bytes[index] = (byte) seed();
            }
        }
    }
}
