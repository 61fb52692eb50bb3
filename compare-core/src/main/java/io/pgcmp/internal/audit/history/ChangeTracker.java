package io.pgcmp.internal.audit.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.report.diff.ChangesFile;
import io.pgcmp.internal.report.diff.ChangesFile.ChangeEntry;
import io.pgcmp.internal.report.diff.ChangesFile.ChangeState;
import io.pgcmp.internal.report.html.ChangeMarks;
import io.pgcmp.internal.schema.SchemaReport;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Layout;
import io.pgcmp.model.TableResult;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.ObjLongConsumer;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compares a run's differences with those known before it. Both are streamed, and only fingerprints are kept in
 * memory; where even those are too many, one class of fingerprints is done at a time.
 */
public final class ChangeTracker {
    /** An entry takes over 100 bytes in the file, and 20 in memory while it is being sorted. */
    public static final long MAX_BYTES_PER_PASS = 256 << 20;

    /** The table of an entry whose finding belongs to none. */
    private static final String NO_TABLE = "";

    private final String salt;

    private final boolean keysOnly;
    private final Map<String, TableResult> tables = new LinkedHashMap<>();
    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private final Map<String, Set<Long>> coveredScopes = new HashMap<>();
    private final String selection;
    private final long basis;
    private List<Finding> findings = List.of();
    private final Set<Long> undecidedIds = new HashSet<>();
    private long findingsScope;

    public ChangeTracker(List<TableResult> results, String selection, boolean keysOnly, String salt) {
        this.salt = salt;

        this.keysOnly = keysOnly;
        basis = fingerprint("", List.of());
        this.selection = selection;
        results.forEach(table -> tables.put(table.table(), table));
        alsoCovers(selection);
    }

    /** Says that the run has looked at every difference that was known under this selection, as under another shard. */
    public void alsoCovers(String other) {
        for (TableResult table : tables.values()) {
            Set<Long> scopes = coveredScopes.computeIfAbsent(table.table(), name -> new HashSet<>());
            scopes.add(fingerprint(other, List.of()));
            scopes.add(rowScope(other, table.layout()));
        }
    }

    /**
     * Adds the findings that belong to no table. Those that are listed as rows are followed as rows.
     *
     * @param options what decides which definitions are compared
     */
    public void addFindings(List<Finding> catalogFindings, String options) {
        findings = catalogFindings.stream()
                .filter(finding -> finding.severity() == Finding.Severity.BLOCKER && !finding.isListedAsRows())
                .toList();
        catalogFindings.stream()
                .filter(finding -> finding.severity() == Finding.Severity.UNDECIDED)
                .forEach(finding -> undecidedIds.add(id(finding)));
        findingsScope = fingerprint(options, List.of());
    }

    /** An object that differs in another way than before still differs. */
    private long id(Finding finding) {
        return fingerprint(NO_TABLE, List.of(finding.kind().toString(), finding.object()));
    }

    private long rowScope(String selected, Layout layout) {
        return fingerprint(
                selected, List.of(layout.key().toString(), layout.columns().toString()));
    }

    /** Writes the file, and counts what it says. Without an earlier one, every difference is new. */
    public Outcome.Change write(Path file, Optional<Path> earlier, long maxBytesPerPass) {
        return write(file, earlier, maxBytesPerPass, (entry, position) -> {});
    }

    /** The same, and tells {@code listener} each entry, with its position among its table's differences. */
    public Outcome.Change write(
            Path file, Optional<Path> earlier, long maxBytesPerPass, ObjLongConsumer<ChangeEntry> listener) {
        long passes = 1 + earlier.map(path -> path.toFile().length()).orElse(0L) / maxBytesPerPass;
        return ChangesFile.write(file, basis, keysOnly, out -> {
            for (long pass = 0; pass < passes; pass++) {
                long thisPass = pass;
                pass(earlier, id -> Math.floorMod(id, passes) == thisPass, (entry, position) -> {
                    out.accept(entry);
                    listener.accept(entry, position);
                });
            }
        });
    }

    /** The differences of one pass that were still open after the earlier run. */
    private void known(Optional<Path> earlier, boolean withRows, LongPredicate inPass, Consumer<ChangeEntry> action) {
        earlier.ifPresent(path -> ChangesFile.read(path, basis, withRows, entry -> {
            if (entry.state().isOpen() && inPass.test(entry.id())) {
                action.accept(entry);
            }
        }));
    }

    private void pass(Optional<Path> earlier, LongPredicate inPass, ObjLongConsumer<ChangeEntry> out) {
        LongStream.Builder ids = LongStream.builder();
        known(earlier, false, inPass, entry -> ids.add(entry.id()));
        FingerprintMultiset earlierIds = new FingerprintMultiset(ids.build().toArray());
        found((entry, position) -> {
            if (inPass.test(entry.id())) {
                out.accept(earlierIds.match(entry.id()) ? entry.as(ChangeState.PERSISTING) : entry, position);
            }
        });
        if (!earlierIds.allMatched()) {
            known(earlier, !keysOnly, inPass, entry -> {
                if (!earlierIds.unmatch(entry.id())) {
                    out.accept(entry.as(stateIfNotFound(entry)), ChangeMarks.NO_POSITION);
                }
            });
        }
    }

    private static ChangeEntry schemaEntry(String table, String phrase, long id, long scope) {
        return new ChangeEntry(ChangeState.NEW, table, ChangesFile.SCHEMA, phrase, null, id, scope);
    }

    /** This run's confirmed differences, each as new. */
    private void found(ObjLongConsumer<ChangeEntry> action) {
        for (Finding finding : findings) {
            String phrase = finding.kind() + " " + finding.object() + ": " + finding.detail();
            action.accept(schemaEntry(NO_TABLE, phrase, id(finding), findingsScope), ChangeMarks.NO_POSITION);
        }
        long schemaScope = fingerprint(selection, List.of());
        for (TableResult table : tables.values()) {
            String name = table.table();
            for (String phrase : table.schema()) {
                long id = fingerprint(name, List.of(ChangesFile.SCHEMA, phrase));
                action.accept(schemaEntry(name, phrase, id, schemaScope), ChangeMarks.NO_POSITION);
            }
            long scope = rowScope(selection, table.layout());
            long[] position = {0};
            // A loop's variable would keep one huge row in memory while the next is read.
            table.differences().iterator().forEachRemaining(difference -> {
                if (difference.settled()) {
                    action.accept(entry(table, difference, scope), position[0]);
                }
                position[0]++;
            });
        }
    }

    /** A key that goes from missing to changed still differs. Without a key, missing and extra are not the same. */
    private ChangeEntry entry(TableResult table, Difference difference, long scope) {
        Layout layout = table.layout();
        String kind = difference.kind().toString();
        List<@Nullable String> values = difference.row1() == null ? difference.row2() : difference.row1();
        Consumer<Escaping.Sink> row = layout.keyless() ? out -> Escaping.row(values, out) : null;
        long id = fingerprint(table.table() + "\0" + (layout.keyless() ? kind : layout.key()), difference.key());
        return new ChangeEntry(ChangeState.NEW, table.table(), kind, Escaping.key(layout, difference), row, id, scope);
    }

    /** What became of a difference that this run did not confirm. It is gone only if the run would have found it. */
    private ChangeState stateIfNotFound(ChangeEntry entry) {
        if (entry.table().equals(NO_TABLE)) {
            if (tables.containsKey(SchemaReport.NOT_COMPARED) || undecidedIds.contains(entry.id())) {
                return ChangeState.UNCHECKED;
            }
            return entry.scope() == findingsScope ? ChangeState.GONE : ChangeState.DESELECTED;
        }
        TableResult table = tables.get(entry.table());
        if (table == null) {
            return ChangeState.DESELECTED;
        }
        boolean schema = entry.kind().equals(ChangesFile.SCHEMA);
        if (table.error() != null || (!schema && !sawAllRows(table))) {
            return ChangeState.UNCHECKED;
        }
        return requireNonNull(coveredScopes.get(entry.table())).contains(entry.scope())
                ? ChangeState.GONE
                : ChangeState.DESELECTED;
    }

    private static boolean sawAllRows(TableResult table) {
        return table.counts().unsettled() == 0
                && !table.layout().equals(Layout.NONE)
                && (table.coverage() == null || table.coverage().isComplete())
                && table.findings().stream().noneMatch(finding -> finding.severity() == Finding.Severity.UNDECIDED);
    }

    /** No text of PostgreSQL's holds a NUL, so it can end a value. */
    private long fingerprint(String context, List<? extends @Nullable String> values) {
        digest.update((salt + context).getBytes(UTF_8));
        TextTuple texts = TextTuple.of(values);
        for (int i = 0; i < texts.size(); i++) {
            digest.update((texts.length(i) == TextTuple.NULL ? "\0n" : "\0v").getBytes(UTF_8));
            texts.forEachPiece(i, piece -> digest.update(piece.getBytes(UTF_8)));
        }
        return ByteBuffer.wrap(digest.digest()).getLong();
    }
}
