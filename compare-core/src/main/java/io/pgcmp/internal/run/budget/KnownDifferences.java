package io.pgcmp.internal.run.budget;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.budget.SavedTable.KnownFile;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.TableResult;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.DigestUtils;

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
        Layout now = plan.layout();
        return all.stream()
                .filter(known ->
                        now.keyless() ? fits(known) : known.rows.layout().key().equals(now.key()))
                .toList();
    }

    private boolean fits(KnownRows known) {
        Layout then = known.rows.layout();
        return then.key().equals(plan.layout().key())
                && then.columns().equals(plan.layout().columns());
    }

    void add(TableResult found, long at) {
        if (size(found) > 0) {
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
        String name = size(left) == 0 ? null : store.write(left);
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
        long[] newer = new long[0];
        for (KnownRows known : newestFirst) {
            if (!fits(known)) {
                altered = true;
                continue;
            }
            LongStream.Builder keys = LongStream.builder();
            for (Difference difference : known.rows.differences()) {
                long key = all.size() == 1 ? 0 : hash(difference);
                if (Arrays.binarySearch(newer, key) < 0) {
                    rows.add(difference);
                    keys.add(key);
                }
            }
            newer = LongStream.concat(Arrays.stream(newer), keys.build())
                    .sorted()
                    .toArray();
            notes.addAll(
                    known.fresh
                            ? known.rows.typedNotes()
                            : List.of(
                                    Note.Code.EARLIER_RUN.note(
                                            "some differences are listed as an earlier run found them; this one did not get to check them")));
        }
        TableResult result = plan.result(method, rows.counts(), Duration.ZERO, notes, rows.finish());
        return altered ? result.withFindings(List.of(alteredFinding())) : result;
    }

    private Finding alteredFinding() {
        return new Finding(
                Finding.ObjectKind.TABLE,
                plan.name(),
                Finding.Severity.UNDECIDED,
                "rows differed before the table's key or columns changed, and it has not been compared in full since",
                null);
    }

    private static long size(TableResult result) {
        return result.counts().confirmed() + result.counts().unsettled();
    }

    private static long hash(Difference difference) {
        MessageDigest digest = DigestUtils.getSha256Digest();
        TextTuple key = TextTuple.of(difference.key());
        for (int i = 0; i < key.size(); i++) {
            digest.update(ByteBuffer.allocate(4).putInt(key.length(i)).array());
            if (key.length(i) != TextTuple.NULL) {
                digest.update(key.bytes(), key.start(i), key.length(i));
            }
        }
        return ByteBuffer.wrap(digest.digest()).getLong();
    }
}
