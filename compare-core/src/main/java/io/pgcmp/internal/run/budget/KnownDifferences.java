package io.pgcmp.internal.run.budget;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.KeySet;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.KeyRecheck;
import io.pgcmp.internal.run.budget.SavedTable.KnownFile;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rows of one table that are known to differ. They are kept as they were found, one file for each slice's result, but
 * belong to no slice, so that they outlast a new cut and a table's starting over. A row leaves when a look at its key finds
 * it equal, or when every slice has been compared since it was found. Thread-safe.
 */
public final class KnownDifferences {
    /** One file with its rows. It is {@code fresh} if this run has read those. */
    public static final class KnownRows {
        private KnownFile file;
        private TableResult rows;
        private boolean fresh;

        private KnownRows(KnownFile file, TableResult rows, boolean fresh) {
            this.file = file;
            this.rows = rows;
            this.fresh = fresh;
        }

        /** Before every slice, as a rule. */
        public long rank() {
            return file.rechecked().rank(Long.MIN_VALUE);
        }
    }

    private final CoverageStore store;
    private final TablePlan plan;
    private final List<KnownRows> all = new ArrayList<>();

    KnownDifferences(CoverageStore store, TablePlan plan, List<KnownFile> files, long now) {
        this.store = store;
        this.plan = plan;
        for (KnownFile file : files) {
            KnownFile dated = new KnownFile(
                    file.name(), Math.min(now, file.foundAt()), file.rechecked().asOf(now));
            all.add(new KnownRows(dated, store.read(file.name()), false));
        }
    }

    synchronized List<KnownFile> files() {
        return all.stream().map(known -> known.file).toList();
    }

    /** Those whose keys still mean the same. */
    public synchronized List<KnownRows> recheckable() {
        return all.stream()
                .filter(known -> KeyRecheck.hasKeys(plan, known.rows))
                .toList();
    }

    private boolean fits(KnownRows known) {
        Layout then = known.rows.layout();
        return plan.layout().hasKeysOf(then)
                && then.columns().equals(plan.layout().columns());
    }

    void add(TableResult found, long at) {
        if (found.counts().listed() > 0) {
            KnownRows known = new KnownRows(new KnownFile(store.write(found), at, Attempts.done(at)), found, true);
            synchronized (this) {
                all.add(known);
            }
        }
    }

    /** Returns the rows to look at. */
    synchronized TableResult begin(KnownRows known, long at) {
        known.file = new KnownFile(
                known.file.name(), known.file.foundAt(), known.file.rechecked().begun(at));
        return known.rows;
    }

    /** A row that has become unsettled may have moved to a slice that was compared meanwhile, so it counts as found now. */
    void replace(KnownRows known, TableResult left, long at) {
        boolean doubted = left.counts().unsettled() > known.rows.counts().unsettled();
        String name = left.counts().listed() == 0 ? null : store.write(left);
        synchronized (this) {
            if (name == null) {
                all.remove(known);
            } else {
                known.file = new KnownFile(name, doubted ? at : known.file.foundAt(), Attempts.done(at));
                known.rows = left;
                known.fresh = true;
            }
        }
    }

    /** When rows were last found that are unsettled now, or 0. Only comparing the whole table since then may clear them. */
    synchronized long doubtedAt() {
        return all.stream()
                .filter(known -> known.rows.counts().unsettled() > 0)
                .mapToLong(known -> known.file.foundAt() + 1)
                .max()
                .orElse(0);
    }

    synchronized void dropFoundBefore(long time) {
        all.removeIf(known -> known.file.foundAt() < time);
    }

    /** A part of the table's result, with each key as it was last found. */
    synchronized TableResult result(Method method, TempFile tempFile) {
        List<KnownRows> newestFirst = new ArrayList<>(all);
        newestFirst.sort(Comparator.comparingLong(known -> -known.file.foundAt()));
        DifferenceSpool rows = new DifferenceSpool(tempFile);
        List<Note> notes = new ArrayList<>();
        boolean altered = false;
        KeySet keys = new KeySet();
        for (KnownRows known : newestFirst) {
            if (!fits(known)) {
                altered = true;
                continue;
            }
            keys.addNew(known.rows.differences(), rows::add);
            notes.addAll(
                    known.fresh
                            ? known.rows.typedNotes()
                            : List.of(
                                    Note.Code.EARLIER_RUN.note(
                                            "some differences are listed as an earlier run found them; this one did not get to check them")));
        }
        TableResult result = plan.result(method, rows.counts(), Duration.ZERO, notes, rows.finish());
        return altered
                ? result.withFindings(Stream.concat(plan.findings().stream(), Stream.of(KeyRecheck.withoutKeys(plan)))
                        .toList())
                : result;
    }
}
