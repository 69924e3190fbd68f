package cutcard.host;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/**
 * Rewrites a class file to draw on {@link Chance}, and an engine's to wait through {@link Referee}.
 * No instruction moves, so its jumps, its stack maps and its line numbers all stay right.
 */
final class Rewriter {
    private static final byte NOP = 0, THIS = 0x2a, DUP = 0x59, NEW = (byte) 0xbb;
    private static final byte VIRTUAL = (byte) 0xb6, SPECIAL = (byte) 0xb7, STATIC = (byte) 0xb8;
    private static final byte INTERFACE = (byte) 0xb9, HANDLE_OF_STATIC = 6;
    private static final String CHANCE = "cutcard/host/Chance", SEEDED = CHANCE + "$Seeded";
    private static final String RANDOM = "java/util/Random", UNSEEDED = ".<init>()V";
    private static final String THREADS_OWN = "java/util/concurrent/ThreadLocalRandom";
    private static final String TIMED_GET = "JLjava/util/concurrent/TimeUnit;)Ljava/lang/Object;";
    private static final List<String> GENERATORS =
            Arrays.asList(RANDOM, "java/util/SplittableRandom", "java/security/SecureRandom");
    private static final List<String> DRAWS =
            Arrays.asList(
                    "java/lang/Math.random()D",
                    "java/lang/StrictMath.random()D",
                    "java/util/Collections.shuffle(Ljava/util/List;)V",
                    "java/util/UUID.randomUUID()Ljava/util/UUID;");
    private static final List<String> CLOCKS =
            Arrays.asList("java/lang/System.currentTimeMillis()J", "java/lang/System.nanoTime()J");

    private final Pool pool;
    private final byte[] rest;

    private Rewriter(byte[] file) {
        pool = new Pool(file);
        rest = Arrays.copyOfRange(file, pool.end, file.length);
    }

    static byte[] applied(byte[] file) throws IOException {
        String text = new String(file, StandardCharsets.ISO_8859_1);
        boolean mayWait =
                Referee.isConnected() && (text.contains("Future") || text.contains("Thread"));
        if (!text.contains("andom") && !text.contains("shuffle") && !mayWait) {
            return file;
        }
        Rewriter rewriter = new Rewriter(file);
        rewriter.changeCode();
        if (mayWait) {
            rewriter.watchWaits();
        }
        rewriter.changeConstants();
        return rewriter.pool.followedBy(rewriter.rest);
    }

    private void changeConstants() throws IOException {
        for (int index = pool.entries.size() - 1; index > 0; index--) {
            byte[] entry = pool.entries.get(index);
            int tag = pool.tag(index);
            if (tag == Pool.TEXT && pool.show(index).contains(THREADS_OWN)) {
                pool.setText(index, pool.show(index).replace(THREADS_OWN, SEEDED));
            } else if (tag == Pool.METHOD && DRAWS.contains(pool.show(index))) {
                Pool.setIndex(entry, 1, pool.addClass(CHANCE));
            } else if (tag == Pool.HANDLE && isOfAGenerator(entry, 2, UNSEEDED)) { // Random::new
                entry[1] = HANDLE_OF_STATIC;
                Pool.setIndex(entry, 2, factory(named(entry, 2)));
            }
        }
    }

    /** Each pattern names a generator's method, which other bytes will hardly do by accident. */
    private void changeCode() throws IOException {
        for (int at = 0; at + 7 <= rest.length; at++) {
            if (rest[at] == NEW && rest[at + 3] == DUP && rest[at + 4] == SPECIAL) {
                if (isOfAGenerator(rest, at + 5, UNSEEDED)) { // new Random()
                    Pool.setIndex(rest, at + 5, factory(named(rest, at + 5)));
                    Arrays.fill(rest, at, at + 4, NOP);
                    rest[at + 4] = STATIC;
                }
            } else if (rest[at] == STATIC && (rest[at + 3] == SPECIAL || rest[at + 3] == VIRTUAL)) {
                boolean seeds = isOfAGenerator(rest, at + 4, ".<init>(J)V");
                if ((seeds || isOfAGenerator(rest, at + 4, ".setSeed(J)V"))
                        && CLOCKS.contains(named(rest, at + 1))) { // new Random(System.nanoTime())
                    Pool.setIndex(rest, at + 1, pool.addMethod(CHANCE, "seed", "()J"));
                }
            } else if (rest[at] == THIS && rest[at + 1] == SPECIAL) {
                if (named(rest, at + 2).equals(RANDOM + UNSEEDED) && !isEverSeeded()) { // super()
                    Pool.setIndex(rest, at + 2, pool.addMethod(SEEDED, "<init>", "()V"));
                    Pool.setIndex(rest, 4, pool.addClass(SEEDED)); // the superclass
                }
            }
        }
    }

    private void watchWaits() throws IOException {
        for (int at = 0; at + 5 <= rest.length; at++) {
            String name = rest[at] == VIRTUAL || rest[at] == INTERFACE ? named(rest, at + 1) : "";
            boolean isOfAFuture =
                    name.startsWith("java/util/concurrent/") && name.contains("Future");
            boolean isGet = isOfAFuture && name.endsWith(".get(" + TIMED_GET);
            if (isGet || name.equals("java/lang/Thread.join(J)V")) {
                String type =
                        isGet
                                ? "(Ljava/util/concurrent/Future;" + TIMED_GET
                                : "(Ljava/lang/Thread;J)V";
                Arrays.fill(rest, at + 3, at + (rest[at] == INTERFACE ? 5 : 3), NOP);
                Pool.setIndex(
                        rest,
                        at + 1,
                        pool.addMethod("cutcard.host.Referee", isGet ? "get" : "join", type));
                rest[at] = STATIC;
            }
        }
    }

    /** If so, its superclass must stay, since `super(seed)` is hard to tell from other code. */
    private boolean isEverSeeded() {
        for (int index = 1; index < pool.entries.size(); index++) {
            if (pool.show(index).equals(RANDOM + ".<init>(J)V")) {
                return true;
            }
        }
        return false;
    }

    private String named(byte[] bytes, int at) {
        return pool.show(Pool.index(bytes, at));
    }

    private boolean isOfAGenerator(byte[] bytes, int at, String method) {
        String name = named(bytes, at);
        return name.endsWith(method)
                && GENERATORS.contains(name.substring(0, name.length() - method.length()));
    }

    private int factory(String constructor) throws IOException {
        String type = constructor.substring(0, constructor.indexOf('.'));
        String name = "new" + type.substring(type.lastIndexOf('/') + 1);
        return pool.addMethod(CHANCE, name, "()L" + type + ";");
    }
}
