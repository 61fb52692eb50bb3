package io.pgcmp.internal.check;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FindingsTest {
    @ParameterizedTest
    @CsvSource({"BLOCKER,DIFFERENT,1", "UNDECIDED,INCONCLUSIVE,0", "WARNING,MATCH,0"})
    void theSeveritySetsTheVerdict(Finding.Severity severity, Status status, int schemaDifferences) {
        List<Finding> findings = List.of(new Finding(Finding.ObjectKind.TABLE, "t", severity, "detail", null));
        TableResult table = TableResult.of("t", findings);
        assertThat(table.status()).isEqualTo(status);
        assertThat(table.schema()).hasSize(schemaDifferences);

        Run.Server server = new Run.Server("dsn", "identity", "15");
        Run run = new Run(new Pair<>(server, server), "", Shard.WHOLE, Instant.EPOCH, Duration.ZERO);
        assertThat(new Result(run, List.of(), findings, List.of(), () -> {}).status())
                .isEqualTo(status);
    }

    @Test
    void theRemedyForAMissingColumnAddsIt() {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE \"T\" (id int PRIMARY KEY)");
            sides.side1().execute("ALTER TABLE \"T\" ADD \"a b\" numeric(7, 2), ADD m mood[]");
            try (Result result = compare(sides, "--all")) {
                assertThat(named(result)).containsExactly("column public.\"T\".\"a b\"", "column public.\"T\".m");
                result.findings().forEach(finding -> sides.side2().execute(requireNonNull(finding.remedy())));
            }
            Comparing.Outcome after = Comparing.compare(sides, "--all");
            assertThat(after.status()).isEqualTo(Status.MATCH);
            assertThat(after.tables().get(0).notes()).isEmpty();
        }
    }

    @Test
    void onlyTheFirstLargeObjectsAreFindingsButAllAreRows() {
        try (Sides sides = Sides.create()) {
            sides.side1().execute("SELECT lo_create(oid) FROM generate_series(50001, 51200) oid");
            try (Result result = compare(sides, "--large-objects")) {
                assertThat(named(result)).hasSize(CatalogRows.MAX_FINDINGS).startsWith("large_object 50001");
                assertThat(result.tables().get(0).differences()).hasSize(1200);
                assertThat(result.tables().get(0).schema()).isEmpty();
            }
        }
    }

    @Test
    void aRepairLeavesTheFindingsOfWhatItCouldNotMove(@TempDir Path directory) {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE SEQUENCE behind");
            sides.side1().execute("CREATE SEQUENCE gone; SELECT setval('behind', 70)");
            try (Result result = compare(sides, "--sequences")) {
                assertThat(named(result)).containsExactly("sequence public.behind", "sequence public.gone");
            }
            Request repair = Comparing.request(sides, "--sequences")
                    .with(RepairOptions.APPLY)
                    .with(RepairOptions.JOURNAL, directory.resolve("journal").toString());
            try (Result left = Pgcmp.repair(repair, Listener.NONE, OutputStream.nullOutputStream())
                    .remaining()) {
                assertThat(named(left)).containsExactly("sequence public.gone");
            }
        }
    }

    private static Result compare(Sides sides, String... arguments) {
        return Pgcmp.compare(Comparing.request(sides, arguments), Listener.NONE);
    }

    private static List<String> named(Result result) {
        return result.findings().stream()
                .map(finding -> finding.kind() + " " + finding.object())
                .toList();
    }
}
