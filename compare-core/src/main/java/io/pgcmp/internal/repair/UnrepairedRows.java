package io.pgcmp.internal.repair;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Note;
import io.pgcmp.model.PgcmpException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The differences of one table that are not repaired, and why. Thread-safe. */
final class UnrepairedRows {
    private static final int MAX_REASONS = 24;
    private static final int MAX_MESSAGES_PER_STATE = 8;

    private final DifferenceSpool differences;
    private final boolean keysOnly;
    private final Map<String, Long> counts = new LinkedHashMap<>();

    /** The server's words can quote each row's value, and must not crowd out the other reasons. */
    private final Map<String, Set<String>> messagesByState = new HashMap<>();

    UnrepairedRows(TempFile tempFile, boolean keysOnly) {
        differences = new DifferenceSpool(tempFile);
        this.keysOnly = keysOnly;
    }

    synchronized void add(Difference difference, String reason) {
        differences.add(difference);
        counts.merge(
                counts.size() < MAX_REASONS || counts.containsKey(reason) ? reason : "other reasons", 1L, Long::sum);
    }

    synchronized String reason(PgcmpException failure) {
        if (failure.sqlState().isEmpty()) {
            return failure.getMessage();
        }
        Set<String> messages = messagesByState.computeIfAbsent(failure.sqlState(), state -> new HashSet<>());
        if (!keysOnly && messages.size() < MAX_MESSAGES_PER_STATE) {
            messages.add(failure.getMessage());
        }
        return "side 2 refused it: "
                + (messages.contains(failure.getMessage())
                        ? requireNonNullElse(failure.serverMessage(), failure.getMessage())
                        : "SQLSTATE " + failure.sqlState());
    }

    DifferenceSpool differences() {
        return differences;
    }

    synchronized List<Note> notes() {
        List<Note> notes = new ArrayList<>();
        counts.forEach((reason, count) -> notes.add(
                Note.Code.NOT_REPAIRED.note(count + (count == 1 ? " row" : " rows") + " not repaired: " + reason)));
        return notes;
    }
}
