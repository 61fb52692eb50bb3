package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.TableResult;
import io.pgcmp.model.WatchStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link WatchedTable} at one moment.
 *
 * @param proof null until it has been compared
 * @param failed its last comparison, if that has failed more than once
 * @param reason why it is not followed by key just now
 * @param lasting whether that reason stays after the next full comparison
 */
record TableState(
        TablePlan plan,
        String signature,
        @Nullable TableProof proof,
        @Nullable TableResult failed,
        Optional<String> reason,
        boolean lasting,
        Pair<ProofFiles.SeenWrites> writes) {

    /** The one who asks reads them all again, in its write freeze. */
    private static final int MAX_PASSED_KEYS = 1000;

    Optional<Generation> verified() {
        return Optional.ofNullable(proof).map(TableProof::verified);
    }

    boolean isProvenAt(long generation) {
        return reason.isEmpty() && proof != null && proof.verified().number() >= generation;
    }

    /** Whether a reading of the whole table that starts now would end after it is so old. */
    boolean isOlderThan(Duration maxAge) {
        if (proof == null || reason.isPresent()) {
            return false;
        }
        Instant end = Instant.now().plus(proof.compared().elapsed());
        return !proof.comparedAt().plus(maxAge).isAfter(end);
    }

    WatchStatus.UnprovenTable unproven() {
        return new WatchStatus.UnprovenTable(
                plan.name(), reason.orElse("the watcher did not check its changes in time"));
    }

    ProofFiles.ProvenTable proven() {
        TableProof known = requireNonNull(proof);
        List<TextTuple> keys = known.open().keys(MAX_PASSED_KEYS);
        Counts rows = known.compared().counts();
        boolean more = keys.size() == MAX_PASSED_KEYS;
        return new ProofFiles.ProvenTable(
                plan.name(), signature, known.basis(), rows.rows1(), rows.rows2(), writes, keys, more);
    }

    /**
     * The table's result as of its last check. It is no match if that lies before a gap, or longer ago than it should.
     *
     * @param firstGeneration the first one after the last gap
     */
    TableResult result(long firstGeneration, Duration patience) {
        if (failed != null) {
            return failed;
        }
        if (proof == null) {
            return TableResult.of(plan.name(), undecided("it has not been compared yet"));
        }
        List<Note> notes = new ArrayList<>(proof.open().notes());
        reason.ifPresent(text -> notes.add(Note.Code.UNPROVEN.note("compared in full, because " + text)));
        TableResult result = proof.result(plan, notes);
        if (proof.verified().number() < firstGeneration) {
            return result.withFindings(undecided("it has not been compared since a gap in the change streams"));
        }
        boolean late = Duration.between(proof.verified().time(), Instant.now()).compareTo(patience) > 0;
        return late && !lasting
                ? result.withFindings(undecided("its changes have not been checked for over " + Units.time(patience)))
                : result;
    }

    /** A table stays covered while it is read again, since its streams vouch for it. */
    Coverage coverage(Duration maxAge) {
        long bytes = Math.max(1, plan.size().bytes());
        return new Coverage(proof == null ? null : proof.comparedAt(), maxAge, bytes, proof == null ? 0 : bytes, 0);
    }

    private List<Finding> undecided(String detail) {
        Finding finding = Finding.undecided(Finding.ObjectKind.TABLE, plan.name(), detail, null);
        return Stream.concat(plan.findings().stream(), Stream.of(finding)).toList();
    }
}
