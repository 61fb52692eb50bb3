package io.pgcmp.internal.audit.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.report.diff.ChangesFile;
import io.pgcmp.internal.report.diff.ChangesFile.Entry;
import io.pgcmp.internal.report.diff.ChangesFile.State;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.TableResult;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Holds a run's differences against those known before it. Both are streamed, and only fingerprints are kept in
 * memory; where even those are too many, one class of fingerprints is done at a time.
 */
public final class ChangeTracker {
    /** An entry takes over 100 bytes in the file, and 20 in memory while it is being sorted. */
    public static final long MAX_BYTES_A_PASS = 256 << 20;

    private final String salt;
    private final String selection;
    private final boolean keysOnly;
    private final Map<String, TableResult> tables = new LinkedHashMap<>();
    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private final Map<String, Long> rowScopes = new HashMap<>();
    private final long schemaScope;

    public ChangeTracker(List<TableResult> results, String selection, boolean keysOnly, String salt) {
        this.salt = salt;
        this.selection = selection;
        this.keysOnly = keysOnly;
        schemaScope = fingerprint(selection, List.of());
        for (TableResult table : results) {
            tables.put(table.table(), table);
            rowScopes.put(
                    table.table(),
                    fingerprint(
                            selection,
                            List.of(
                                    table.layout().key().toString(),
                                    table.layout().columns().toString())));
        }
    }

    /** Writes the file, and counts what it says. Without an earlier one, every difference is new. */
    public Outcome.Change write(Path file, Optional<Path> earlier, long maxBytesAPass) {
        long basis = fingerprint("", List.of());
        Consumer<Consumer<Entry>> known = action -> earlier.ifPresent(path -> ChangesFile.read(path, basis, entry -> {
            if (entry.state().isOpen()) {
                action.accept(entry);
            }
        }));
        long passes = 1 + earlier.map(path -> path.toFile().length()).orElse(0L) / maxBytesAPass;
        return ChangesFile.write(file, basis, keysOnly, out -> {
            for (long pass = 0; pass < passes; pass++) {
                long unrepaired = pass;
                Predicate<Entry> due = entry -> Math.floorMod(entry.id(), passes) == unrepaired;
                pass(known, due, out);
            }
        });
    }

    private void pass(Consumer<Consumer<Entry>> known, Predicate<Entry> due, Consumer<Entry> out) {
        LongStream.Builder ids = LongStream.builder();
        known.accept(only(due, entry -> ids.add(entry.id())));
        FingerprintMultiset tally = new FingerprintMultiset(ids.build().toArray());
        found(only(due, entry -> out.accept(tally.match(entry.id()) ? entry.as(State.PERSISTING) : entry)));
        if (!tally.allMatched()) {
            known.accept(only(due, entry -> {
                if (!tally.unmatch(entry.id())) {
                    out.accept(entry.as(fate(entry)));
                }
            }));
        }
    }

    private static Consumer<Entry> only(Predicate<Entry> due, Consumer<Entry> action) {
        return entry -> {
            if (due.test(entry)) {
                action.accept(entry);
            }
        };
    }

    /** This run's confirmed differences, each as new. */
    private void found(Consumer<Entry> action) {
        for (TableResult table : tables.values()) {
            String name = table.table();
            for (String phrase : table.schema()) {
                long id = fingerprint(name, List.of(ChangesFile.SCHEMA, phrase));
                action.accept(new Entry(State.NEW, name, ChangesFile.SCHEMA, phrase, null, id, schemaScope));
            }
            long scope = requireNonNull(rowScopes.get(name));
            for (Difference difference : table.differences()) {
                if (difference.settled()) {
                    action.accept(entry(table, difference, scope));
                }
            }
        }
    }

    /** A key that goes from missing to changed still differs. Without a key, missing and extra are not the same. */
    private Entry entry(TableResult table, Difference difference, long scope) {
        Layout layout = table.layout();
        String kind = difference.kind().toString();
        return new Entry(
                State.NEW,
                table.table(),
                kind,
                Escaping.key(layout, difference),
                layout.keyless()
                        ? Escaping.row(difference.row1() == null ? difference.row2() : difference.row1())
                        : null,
                fingerprint(table.table() + "\0" + (layout.keyless() ? kind : layout.key()), difference.key()),
                scope);
    }

    /** What became of a difference that this run did not confirm. It is gone only if the run would have found it. */
    private State fate(Entry entry) {
        TableResult table = tables.get(entry.table());
        if (table == null) {
            return State.DESELECTED;
        }
        boolean schema = entry.kind().equals(ChangesFile.SCHEMA);
        if (table.error() != null
                || (!schema && (table.counts().unsettled() > 0 || table.layout().equals(Layout.NONE)))) {
            return State.UNCHECKED;
        }
        long scope = schema ? schemaScope : requireNonNull(rowScopes.get(entry.table()));
        return entry.scope() == scope ? State.GONE : State.DESELECTED;
    }

    /** No text of PostgreSQL's holds a NUL, so it can end a value. */
    private long fingerprint(String context, List<? extends @Nullable String> values) {
        StringBuilder text = new StringBuilder(salt).append(context);
        for (String value : values) {
            text.append(value == null ? "\0n" : "\0v" + value);
        }
        return ByteBuffer.wrap(digest.digest(text.toString().getBytes(UTF_8))).getLong();
    }
}
