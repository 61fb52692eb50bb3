package io.pgcmp.internal.run;

import io.pgcmp.internal.check.CatalogChecks;
import io.pgcmp.internal.plan.Budget;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.run.budget.CoverageStore;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Note;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@link ComparisonRun#compare} does under {@code --max-time} or {@code --max-age}. */
final class BudgetedComparison {
    private BudgetedComparison() {}

    /** The state is saved before the result is delivered, so that no difference is reported and then forgotten. */
    static Result run(ComparisonRun run, InstantSource clock, Consumer<Result> deliver) {
        RunContext context = run.context();
        Path directory = context.settings().stateDirectory().orElseThrow();
        try (CoverageStore store = new CoverageStore(directory, run.run(), context.tempFile())) {
            BudgetCoordinator coordinator = new BudgetCoordinator(run, store, clock);
            store.retain(
                    run.comparisonPlan().plans().stream().map(TablePlan::name).collect(Collectors.toSet()),
                    coordinator.cutoff());
            CatalogChecks.CatalogReport checked = run.checkCatalogs(); // First, since the tables may take all the time.
            List<TableResult> parts = run.compareTables(coordinator::compare);
            long compared = total(parts).map(Coverage::comparedBytes).orElse(0L);
            long eachRun = coordinator
                    .budget()
                    .maxTime()
                    .map(time -> store.bytesEachRun(
                            compared, time, coordinator.limit().ranOut()))
                    .orElse(compared);
            store.finish();
            parts.replaceAll(table -> table.coverage() == null
                    ? table
                    : table.withCoverage(table.coverage().withBytesEachRun(eachRun)));
            List<Note> notes =
                    total(parts).map(coverage -> note(coverage, coordinator.budget(), clock.instant())).stream()
                            .toList();
            parts.addAll(checked.tables());
            Result result = run.result(parts, checked.findings(), notes);
            if (!coordinator.limit().hasStopped() && !run.retry().serverIsGone()) {
                result = KeyBoundsReader.addTo(result, run.comparisonPlan().plans(), context);
            }
            deliver.accept(result);
            return result;
        }
    }

    private static Optional<Coverage> total(List<TableResult> tables) {
        return tables.stream()
                .flatMap(table -> Stream.ofNullable(table.coverage()))
                .reduce(Coverage::plus);
    }

    /** The sentence that goes with the verdict. */
    private static Note note(Coverage coverage, Budget budget, Instant now) {
        Instant oldest = coverage.verifiedAt();
        String age = oldest == null
                ? "some slices have never been compared"
                : "the oldest slice was compared " + Units.time(Duration.between(oldest, now)) + " ago";
        if (coverage.isComplete()) {
            return Note.Code.COVERAGE.note(age);
        }
        String within = budget.maxAge().isZero()
                ? "in this run, and without --max-age no other counts"
                : "within --max-age (" + Units.time(budget.maxAge()) + ")";
        long runs = coverage.runsNeeded().orElse(0);
        String needed = budget.maxTime().isEmpty() || runs == 1
                ? ""
                : runs == 0
                        ? "; no slice was finished within --max-time"
                        : "; with this --max-time, comparing everything takes about " + runs + " runs";
        return Note.Code.COVERAGE.note(
                (int) (100 * coverage.share()) + "% was compared " + within + "; " + age + needed);
    }
}
