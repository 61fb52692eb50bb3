package io.pgcmp.testdata;

import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Keeps checked exceptions out of the fixture's API: a test or benchmark can do nothing about them but fail. */
public final class Unchecked {
    public interface Producer<T extends @Nullable Object> {
        T get() throws IOException, SQLException, InterruptedException;
    }

    public interface Action {
        void run() throws IOException, SQLException, InterruptedException;
    }

    private Unchecked() {}

    public static <T extends @Nullable Object> T get(Producer<T> producer) {
        try {
            return producer.get();
        } catch (IOException | SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted", e);
        }
    }

    public static void run(Action action) {
        get(() -> {
            action.run();
            return true;
        });
    }
}
