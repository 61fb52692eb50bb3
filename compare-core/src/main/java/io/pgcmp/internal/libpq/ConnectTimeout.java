package io.pgcmp.internal.libpq;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.model.PgcmpException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.postgresql.util.PSQLState;

/**
 * Bounds a step by {@code connect_timeout}. A socket's timeout would not do: it starts anew with every byte, and a
 * name look-up has none.
 */
final class ConnectTimeout {
    static final String THREAD_NAME = "pgcmp-login";

    private ConnectTimeout() {}

    /** Runs the step on a daemon thread. After a failure it may still be running: close what it waits for. */
    static <T> T run(ConnectionSettings settings, Callable<T> step) {
        int seconds = settings.number(ConnectionKeyword.CONNECT_TIMEOUT);
        Future<T> task = WorkerPool.start(THREAD_NAME, step);
        try {
            return seconds > 0 ? task.get(seconds, TimeUnit.SECONDS) : task.get();
        } catch (TimeoutException e) {
            throw new PgcmpException("no answer within " + seconds + " s", e)
                    .hint("If the server is just slow, raise connect_timeout.")
                    .sqlState(LoginAttempt.UNREACHABLE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PgcmpException("interrupted", e).sqlState(PSQLState.QUERY_CANCELED.getState());
        } catch (ExecutionException e) {
            throw PgcmpException.of(e.getCause() == null ? e : e.getCause());
        }
    }
}
