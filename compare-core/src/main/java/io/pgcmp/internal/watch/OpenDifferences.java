package io.pgcmp.internal.watch;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyDifferences;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;

/** The differences that one table has now, in a temporary file of their own. A check makes a new value. */
record OpenDifferences(TempFile file, Iterable<Difference> rows, Counts counts, List<Note> notes)
        implements AutoCloseable {

    static OpenDifferences none(List<Note> notes) {
        return new OpenDifferences(new TempFile(), List.of(), Counts.ZERO, notes);
    }

    /** Copies and sorts the differences that {@code source} hands over. Those under one key must follow each other. */
    static OpenDifferences of(TablePlan plan, List<Note> notes, Consumer<Consumer<Difference>> source) {
        TempFile file = new TempFile();
        try {
            DifferenceSpool spool = new DifferenceSpool(file);
            source.accept(spool::add);
            TableResult unsorted = plan.result(Method.BLOCKS, spool.counts(), Duration.ZERO, List.of(), spool.finish());
            TableResult sorted =
                    DifferenceSpool.joinTables(List.of(unsorted), file).get(0);
            return new OpenDifferences(file, sorted.differences(), sorted.counts(), notes);
        } catch (RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    boolean isEmpty() {
        return counts.equals(Counts.ZERO);
    }

    /** Those that are not under one of these keys. */
    Iterable<Difference> except(Set<TextTuple> keys) {
        return () -> StreamSupport.stream(rows.spliterator(), false)
                .filter(row -> !keys.contains(TextTuple.of(row.key())))
                .iterator();
    }

    /** At most so many of their keys. */
    List<TextTuple> keys(int limit) {
        return StreamSupport.stream(KeyDifferences.of(rows).spliterator(), false)
                .limit(limit)
                .map(KeyDifferences::key)
                .toList();
    }

    @Override
    public void close() {
        file.close();
    }
}
