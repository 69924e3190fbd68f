package cutcard.host;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Work that goes down a chain of objects, such as states that each hold the one before. */
abstract class Deep<T> implements Callable<T> {
    private static final int STACK = 250 << 20;

    /** If the stack overflows, it starts again on a larger one. */
    final T run() throws Exception {
        try {
            return call();
        } catch (StackOverflowError error) {
            FutureTask<T> task = new FutureTask<>(this);
            new Thread(null, task, "deep", STACK).start();
            try {
                return task.get();
            } catch (ExecutionException failure) {
                throw failure.getCause() instanceof Exception
                        ? (Exception) failure.getCause()
                        : failure;
            }
        }
    }
}
