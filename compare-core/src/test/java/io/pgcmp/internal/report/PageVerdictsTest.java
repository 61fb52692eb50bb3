package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Browser.CHROMIUM;
import static io.pgcmp.internal.report.Examples.ORDERS;
import static io.pgcmp.internal.report.Examples.RUN;
import static io.pgcmp.internal.report.Examples.changed;
import static io.pgcmp.internal.report.Examples.orders;
import static io.pgcmp.internal.report.Examples.result;
import static io.pgcmp.internal.report.Examples.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.report.Browser.Screen;
import io.pgcmp.internal.report.Browser.Seen;
import io.pgcmp.model.Cause;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Coverage;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Evidence;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.Attribute;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Finding.Severity;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Result;
import io.pgcmp.model.SignOff;
import io.pgcmp.model.SignOff.CheckName;
import io.pgcmp.model.SignOff.CheckOutcome;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.model.Transaction;
import io.pgcmp.model.WatchStatus;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the page shows besides rows: findings, causes, a sign-off, a watcher's status and coverage. */
class PageVerdictsTest {
    private static final String HEAD = """
            seen.head = [document.title, ...onScreen("h1, .sentence")];
            seen.facts = onScreen("#verdict :is(dt, dd)");
            """;

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void showsFindingsWithBothSidesADiffAndARemedy(Browser browser) {
        Finding column = Finding.blocker(ObjectKind.COLUMN, "public.t.a", "absent", "ALTER <b>");
        Attribute body = new Attribute("body", "a\nb", "a\nc", List.of("@@ -1,2 +1,2 @@", " a", "-b", "+c"));
        Attribute check = new Attribute("definition", "CHECK (total > 0)", "CHECK (price > 0)", List.of());
        List<Finding> others = List.of(
                new Finding(ObjectKind.VIEW, "public.v", Severity.UNDECIDED, "unreadable", null),
                new Finding(ObjectKind.FUNCTION, "public.f()", Severity.BLOCKER, "differs", "A\n\tB", List.of(body)),
                new Finding(ObjectKind.CONSTRAINT, "public.t.c", Severity.BLOCKER, "differs", null, List.of(check)),
                Finding.blocker(ObjectKind.SEQUENCE, "public.s1", "behind", "Move them."),
                Finding.blocker(ObjectKind.SEQUENCE, "public.s2", "behind", "Move them."));
        Result result =
                new Result(RUN, List.of(TableResult.of("public.t", List.of(column))), others, List.of(), () -> {});

        Seen seen = browser.run(Pages.of(directory, result), HEAD + """
                seen.line = texts("summary > *");
                seen.objects = texts(".subject > :is(.tag, code)");
                seen.remedies = texts(".remedy .line");
                seen.side1 = texts(".line.side1, .side1 .value mark");
                seen.side2 = texts(".line.side2, .side2 .value mark");""");

        assertThat(seen.text("head")).contains("Schema differences in 1 table", "4 blockers, 1 undecided finding");
        assertThat(seen.text("line")).isEqualTo("different|public.t|absent|1 schema");
        assertThat(seen.text("objects"))
                .startsWith("blocker|public.t.a|blocker|public.f()")
                .endsWith("public.s1|blocker|public.s2|undecided|public.v");
        assertThat(seen.text("remedies")).isEqualTo("ALTER <b>|A|\tB|Move them.");
        assertThat(seen.text("side1")).isEqualTo("-b|total");
        assertThat(seen.text("side2")).isEqualTo("+c|price");
    }

    @Test
    void thousandsOfFindingsComeABatchAtATimeAndCanBeFiltered() {
        List<Finding> findings = new ArrayList<>();
        findings.add(new Finding(ObjectKind.EXTENSION, "citext", Severity.WARNING, "newer", null));
        IntStream.range(0, 20_000)
                .forEach(i -> findings.add(Finding.blocker(ObjectKind.INDEX, "public.i" + i, "missing", "CREATE")));
        Result result = new Result(RUN, List.of(), findings, List.of(), () -> {});

        Seen seen = CHROMIUM.run(Pages.of(directory, result), HEAD + """
                seen.tiles = all(".tile").length;
                seen.atFirst = [all(".finding").length, all(".remedy").length, ...texts("#findings .list > .more")];
                enter("finding-search", "public.i12");
                seen.exact = texts(".subject code");
                enter("finding-search", "");
                enter("object-kind", "extension");
                seen.ofKind = texts(".subject code");""");

        assertThat(seen.text("head"))
                .isEqualTo(
                        "pgcmp: different|different|20,000 blockers, 1 warning. By kind: index (20,000), extension (1).");
        assertThat(seen.text("tiles")).isEqualTo("0");
        assertThat(seen.text("atFirst")).isEqualTo("30|1|Show more (19,971 findings left)");
        assertThat(seen.text("exact")).isEqualTo("public.i12");
        assertThat(seen.text("ofKind")).isEqualTo("citext");
    }

    @Test
    void withoutCommitTimesTheHeadNamesTheSettingAndNoCause() {
        Evidence bare = new Evidence(null, Transaction.of(7), Transaction.of(8));
        TableResult rows = table(
                "public.orders",
                ORDERS,
                List.of(changed(1).with(bare), changed(2).with(bare)));
        Note note = Note.Code.CAUSE_UNKNOWN.note("track_commit_timestamp is off on side 2");
        TableResult noted = new TableResult(
                rows.table(),
                rows.layout(),
                rows.method(),
                rows.counts(),
                rows.elapsed(),
                List.of(),
                List.of(note),
                null,
                rows.differences());

        Seen seen = Browser.CHROMIUM.run(Pages.of(directory, result(noted)), """
                await openAll();
                seen.why = texts(".why");
                seen.notes = [texts("#verdict .remark").length, ...texts(".remark")];""");

        assertThat(seen.texts("why")).isEmpty();
        assertThat(seen.text("notes"))
                .isEqualTo("1|Notetrack_commit_timestamp is off on side 2|Notethe servers' versions differ");
    }

    @ParameterizedTest
    @EnumSource
    void showsEveryCauseHoweverRare(Browser browser) {
        Instant time = Instant.parse("2025-03-13T03:12:00Z");
        Evidence lost = new Evidence(Cause.NOT_APPLIED, new Transaction(5944, time, true, null), null);
        Evidence local =
                new Evidence(Cause.WRITTEN_ON_SIDE2, Transaction.of(7), new Transaction(812, time, true, null));
        Evidence unknown = new Evidence(null, null, new Transaction(9, time, false, "pg_16401"));
        List<Difference> rows = IntStream.range(0, 5000)
                .mapToObj(id -> changed(id).with(id == 1234 ? local : id == 4321 ? unknown : lost))
                .toList();

        Seen seen = browser.run(Pages.of(directory, result(table("public.orders", ORDERS, rows))), HEAD + """
                seen.line = texts("summary .cause");
                seen.atFirst = texts(".key code").slice(0, 3);
                for (const cause of ["written_on_side2", "unknown"]) {
                  enter("cause", cause);
                  seen[cause] = texts(".key :is(code, .cause), .transaction");
                }""");

        assertThat(seen.text("facts")).contains("4,998 rows not applied on side 2, all from transaction 5944");
        assertThat(seen.text("line")).isEqualTo("4,998 not applied|1 written on side 2");
        assertThat(seen.text("atFirst")).isEqualTo("0|1234|4321");
        assertThat(seen.text("written_on_side2"))
                .isEqualTo(
                        "1234|written on side 2|transaction 7|transaction 812 · 2025-03-13 03:12:00 UTC · no origin");
        assertThat(seen.text("unknown")).startsWith("4321|transaction 9").endsWith("replicated from pg_16401");
    }

    @ParameterizedTest
    @EnumSource
    void aGoIsTheRecordOfASignOff(Browser browser) {
        List<CheckOutcome> checks = List.of(
                new CheckOutcome(CheckName.WRITES_STOPPED, Status.MATCH, "none since the freeze"),
                new CheckOutcome(CheckName.ROWS, Status.MATCH, "1,000 rows"));
        SignOff signOff = new SignOff(false, "0/1A2B3C8", "--subscription='s'", List.of("public.x: excluded"), checks);

        Seen seen = browser.run(cutover(signOff, List.of(), orders()), HEAD + "seen.checks = onScreen('.check > *');");

        assertThat(seen.text("head")).startsWith("pgcmp: go|go|").contains("as of LSN 0/1A2B3C8");
        assertThat(seen.text("facts"))
                .contains(
                        "@db1/shop", "7401/shop", "@db2/shop", "LSN|0/1A2B3C8", "--subscription='s'", "public.x: excl");
        assertThat(seen.text("checks")).isEqualTo("passed|Writes stopped|none since the freeze|passed|Rows|1,000 rows");
    }

    @Test
    void onlyAGoReadsAsOne() {
        CheckOutcome failed = new CheckOutcome(CheckName.DEFINITIONS, Status.DIFFERENT, "1 blocker");
        Finding blocker = Finding.blocker(ObjectKind.INDEX, "public.i", "missing", null);
        Finding undecided = new Finding(ObjectKind.SLOT, "s", Severity.UNDECIDED, "timed out", null);
        SignOff real = new SignOff(false, null, "", List.of(), List.of(failed));
        SignOff rehearsal = new SignOff(true, null, "", List.of(), List.of());

        assertThat(CHROMIUM.run(cutover(real, List.of(blocker)), HEAD).text("head"))
                .isEqualTo("pgcmp: no-go|no-go|Do not switch over. Not passed: definitions.");
        assertThat(CHROMIUM.run(cutover(real, List.of(undecided)), HEAD).text("head"))
                .startsWith("pgcmp: not proven|not proven|Do not switch over yet.");
        assertThat(CHROMIUM.run(cutover(rehearsal, List.of()), HEAD).text("head"))
                .startsWith("pgcmp: ready|ready|")
                .contains("not yet a go");
        assertThat(directory.resolve("report.html"))
                .content()
                .as("without scripts")
                .contains("<h1>ready</h1>");
    }

    private Path cutover(SignOff signOff, List<Finding> findings, TableResult... tables) {
        return Pages.of(directory, new Result(RUN, List.of(tables), findings, List.of(), () -> {}, signOff, null));
    }

    @ParameterizedTest
    @EnumSource
    void aWatcherShowsItsProofItsLagAndTheAgeOfThePage(Browser browser) {
        WatchStatus status = new WatchStatus(
                "0/1A2B3C8",
                RUN.started(),
                Duration.ofMillis(1200),
                List.of(new WatchStatus.UnprovenTable("public.cache", "it is unlogged")));

        Seen seen = browser.run(watcher(status), "", Screen.PHONE, HEAD);

        assertThat(seen.text("head")).contains("Every change up to LSN 0/1A2B3C8 is checked", "No difference is open");
        assertThat(seen.text("facts"))
                .contains("2025-03-14 02:00:12 UTC", "days ago", "Lag|1.2 s", "public.cache: it is unlogged");
    }

    @Test
    void aWatcherWithoutAProofSaysWhy() {
        assertThat(CHROMIUM.run(watcher(new WatchStatus(null, null, Duration.ZERO, List.of())), HEAD)
                        .text("head"))
                .contains("The first pass has not ended");
        assertThat(CHROMIUM.run(watcher(new WatchStatus(null, RUN.started(), Duration.ZERO, List.of())), HEAD)
                        .text("head"))
                .contains("had a gap");
    }

    private Path watcher(WatchStatus status) {
        return Pages.of(directory, new Result(RUN, List.of(orders()), List.of(), List.of(), () -> {}, null, status));
    }

    @Test
    void aMatchSaysWhatWasLeftOutAndAnEmptyFilterStandsOut() {
        List<Note> filtered = List.of(Note.Code.FILTER.note("only id < 5"));
        List<TableResult> tables = IntStream.range(0, 6)
                .mapToObj(i -> new TableResult(
                        "t" + i,
                        ORDERS,
                        Method.DIGEST,
                        Counts.ofRows(i, i),
                        Duration.ZERO,
                        List.of(),
                        filtered,
                        null,
                        List.of()))
                .toList();
        Result result = new Result(RUN, tables, List.of(), List.of(Note.Code.EXCLUDED_TABLES.note("not u")), () -> {});

        Seen seen = CHROMIUM.run(Pages.of(directory, result), HEAD + """
                seen.scope = onScreen(".remark .line");
                seen.loud = texts(".loud b");""");

        assertThat(seen.text("head")).endsWith("15 rows in 6 tables, the same in what was selected.");
        assertThat(seen.text("scope"))
                .isEqualTo("t0: --filter selects no row on either side|not u|t0, t1, t2, t3 and 2 more: only id < 5");
        assertThat(seen.text("loud")).isEqualTo("No rows");
    }

    @Test
    void showsEachTablesAgeAndTheShareCovered() {
        Duration week = Duration.ofDays(7);
        List<TableResult> tables = List.of(
                table("public.big", ORDERS, List.of()).withCoverage(new Coverage(null, week, 900, 500, 100)),
                orders().withCoverage(new Coverage(RUN.started().minus(Duration.ofDays(3)), week, 100, 100, 0)));
        Result result = new Result(RUN, tables, List.of(), List.of(Note.Code.COVERAGE.note("needs 10 runs")), () -> {});

        Seen seen = CHROMIUM.run(Pages.of(directory, result), HEAD + """
                seen.covered = texts("#verdict :is(.remark .line, .coverage b, .coverage .facts)");
                seen.tags = texts("summary .tag");""");

        assertThat(seen.text("head")).isEqualTo("pgcmp: inconclusive|inconclusive|1 of 2 tables not proven equal.");
        assertThat(seen.text("covered")).isEqualTo("needs 10 runs|60% covered|some slices were never compared");
        assertThat(seen.text("tags")).isEqualTo("55.5% covered|3 days old");
    }
}
