package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Note;
import io.pgcmp.model.TableResult;
import java.time.Instant;
import java.util.List;

/**
 * What is known of one table's rows: a full comparison, and the checks of every key that a stream has named since that
 * began. Up to the {@code verified} generation, all rows are equal except those that are {@code open}.
 *
 * @param basis names the full comparison
 * @param comparedAt when the table was last read in full
 * @param compared that comparison's method, time and row counts
 */
record TableProof(String basis, Instant comparedAt, TableResult compared, OpenDifferences open, Generation verified) {

    TableProof checked(OpenDifferences now, Generation generation) {
        return new TableProof(basis, comparedAt, compared, now, generation);
    }

    TableProof readAgain(TableResult result, Instant started) {
        return new TableProof(basis, started, result.with(List.of()), open, verified);
    }

    TableResult result(TablePlan plan, List<Note> notes) {
        Counts counts = Counts.ofRows(
                        compared.counts().rows1(), compared.counts().rows2())
                .plus(open.counts());
        return plan.result(requireNonNull(compared.method()), counts, compared.elapsed(), notes, open.rows());
    }
}
