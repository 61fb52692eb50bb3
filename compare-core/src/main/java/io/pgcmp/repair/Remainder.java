package io.pgcmp.repair;

import io.pgcmp.model.Difference;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.spool.Differences;
import io.pgcmp.spool.Scratch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The differences of one table that are not mended, and why. Thread-safe. */
final class Remainder {
    private static final int MOST_REASONS = 8;

    private final Differences differences;
    private final boolean keysOnly;
    private final Map<String, Long> counts = new LinkedHashMap<>();

    /** The server's words can differ from row to row, so the first of each SQLSTATE stands for all. */
    private final Map<String, String> wordsByState = new HashMap<>();

    Remainder(Scratch scratch, boolean keysOnly) {
        differences = new Differences(scratch);
        this.keysOnly = keysOnly;
    }

    synchronized void add(Difference difference, String reason) {
        differences.add(difference);
        counts.merge(
                counts.size() < MOST_REASONS || counts.containsKey(reason) ? reason : "other reasons", 1L, Long::sum);
    }

    synchronized String words(PgcmpException failure) {
        if (failure.sqlState().isEmpty()) {
            return failure.getMessage();
        }
        String words = keysOnly
                ? "SQLSTATE " + failure.sqlState()
                : failure.getMessage().replaceFirst("^query failed on side 2: ", "");
        return wordsByState.computeIfAbsent(failure.sqlState(), state -> "side 2 refused it: " + words);
    }

    Differences differences() {
        return differences;
    }

    synchronized List<String> notes() {
        List<String> notes = new ArrayList<>();
        counts.forEach(
                (reason, count) -> notes.add(count + (count == 1 ? " row" : " rows") + " not repaired: " + reason));
        return notes;
    }
}
