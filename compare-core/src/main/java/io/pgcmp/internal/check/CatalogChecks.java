package io.pgcmp.internal.check;

import io.pgcmp.internal.check.SequenceCheck.SequenceComparison;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.TableResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Runs the checks of the catalogs that a run asks for. Each is listed in {@link #run}. */
public final class CatalogChecks {
    /** The findings, and the same again as rows for the kinds that {@link CatalogRows} lists. */
    public record CatalogReport(List<Finding> findings, List<TableResult> tables) {}

    /** Lends a check a pair of sessions, and runs it again after a transient failure. */
    public interface SessionLender {
        <T> T with(String what, Function<SessionPair, T> check);
    }

    private final ComparisonPlan plan;
    private final RunSettings settings;
    private final SessionLender lender;
    private final List<Finding> findings = new ArrayList<>();
    private final List<TableResult> tables = new ArrayList<>();

    public CatalogChecks(ComparisonPlan plan, RunSettings settings, SessionLender lender) {
        this.plan = plan;
        this.settings = settings;
        this.lender = lender;
    }

    /** Call once. Only shard 0 may do a check, or a merged result would have its findings many times. */
    public CatalogReport run() {
        if (plan.shard().hasSequences()) {
            checkSequences();
        }
        return new CatalogReport(findings, tables);
    }

    private void checkSequences() {
        SequenceComparison sequences;
        try {
            sequences = compareSequences(SequenceSelection.of(settings.tables(), plan.plans()));
        } catch (PgcmpException e) {
            tables.add(TableResult.failed(CatalogRows.SEQUENCES, e));
            return;
        }
        if (sequences.counts().side1() == 0
                && plan.plans().isEmpty()
                && plan.decided().isEmpty()) {
            throw new PgcmpException("no table or sequence is selected");
        }
    }

    /** In place of {@link #run}: compares just these sequences of side 1, whatever the run selects. */
    public CatalogReport sequences(Set<TableName> names) {
        compareSequences(new SequenceSelection((name, usedBy) -> names.contains(name), Set.of()));
        return new CatalogReport(findings, tables);
    }

    private SequenceComparison compareSequences(SequenceSelection selection) {
        Stopwatch stopwatch = Stopwatch.start();
        SequenceComparison sequences =
                lender.with("the sequences", sessions -> SequenceCheck.compare(sessions, plan, settings, selection));
        sequences.behind().stream().limit(CatalogRows.MAX_FINDINGS).forEach(each -> findings.add(each.finding()));
        tables.add(CatalogRows.ofSequences(sequences, stopwatch.elapsed()));
        return sequences;
    }
}
