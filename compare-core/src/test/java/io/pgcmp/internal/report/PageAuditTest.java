package io.pgcmp.internal.report;

import static io.pgcmp.internal.report.Browser.CHROMIUM;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Audits;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.AuditConfigRun;
import io.pgcmp.internal.report.Browser.Screen;
import io.pgcmp.internal.report.Browser.Seen;
import io.pgcmp.internal.report.html.AuditIndexPage;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The pages of an audit that has run five times: a match, another, differences, a failure, and other differences. */
class PageAuditTest {
    @TempDir
    static Path directory;

    private static Outcome last;

    @BeforeAll
    static void audit() throws IOException {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE TABLE orders (id int PRIMARY KEY, note text);
                    INSERT INTO orders SELECT generate_series(1, 3000), 'a';
                    CREATE TABLE mended (id int PRIMARY KEY);
                    CREATE TABLE dropped (id int PRIMARY KEY);
                    CREATE TABLE log (what text);
                    CREATE TABLE narrow (id int PRIMARY KEY, more int)""");
            run(sides, "");
            run(sides, "");
            sides.side2().execute("""
                    UPDATE orders SET note = 'b' WHERE id <= 2000 AND id <> 1234;
                    INSERT INTO mended VALUES (7); INSERT INTO dropped VALUES (8); INSERT INTO log VALUES ('stray')""");
            run(sides, "");
            run(sides, "_absent");
            sides.both("DROP TABLE dropped");
            sides.side2().execute("""
                    UPDATE orders SET note = CASE id WHEN 5 THEN 'a' ELSE 'b' END WHERE id IN (5, 1234);
                    DELETE FROM mended; DELETE FROM log; ALTER TABLE narrow DROP more""");
            run(sides, "");
        }
    }

    /** A suffix names a database that does not exist. */
    private static void run(Sides sides, String suffix) throws IOException {
        String side2 = sides.side2().dsn() + suffix;
        Path config = Files.writeString(
                directory.resolve("audit.yaml"), """
                version: 1
                history: past runs
                servers: {primary: {dsn: '%s'}, berlin: {dsn: '%s'}}
                audits:
                  shop: {reference: primary, replicas: berlin, all: true, keep: 4 runs, html: copy.html}
                """.formatted(sides.side1().dsn(), side2));
        Request request =
                Request.EMPTY.with(Audits.CONFIG, config.toString()).with(Options.HTML, directory + "/all.html");
        last = AuditConfigRun.run(request, List.of(), Map.of(), AuditListener.NONE, OutputStream.nullOutputStream())
                .get(0);
    }

    @ParameterizedTest
    @EnumSource
    void marksAndFiltersNewPersistingAndGoneDifferences(Browser browser) {
        Seen seen = browser.run(directory.resolve("copy.html"), """
                seen.sums = texts(".change .tag");
                for (const change of ["new", "persisting", "gone", "deselected"]) {
                  enter("change", change);
                  await openAll();
                  seen[change] = texts("summary > code, .key :is(code, .tag), .former > *, .finding .new");
                }""");

        assertThat(seen.text("sums")).isEqualTo("2 new|1,998 persisting|3 gone|1 deselected");
        assertThat(seen.text("new")).isEqualTo("public.orders|1234|changed|new|public.narrow|new");
        assertThat(seen.text("persisting"))
                .startsWith("public.orders|1|changed|persisting")
                .doesNotContain("1234");
        assertThat(seen.text("gone"))
                .contains(
                        "public.orders|gone|5|was changed", "public.mended|gone|7|was extra", "gone|(stray)|was extra");
        assertThat(seen.text("deselected")).isEqualTo("public.dropped|deselected|8|was extra");
    }

    @ParameterizedTest
    @EnumSource
    void theTrendPrintsItsValuesAndLeadsToEachRunThatIsKept(Browser browser) {
        for (String name : List.of("copy.html", "all.html")) {
            Seen seen = browser.run(directory.resolve(name), """
                    seen.values = onScreen(".run b");
                    seen.linked = texts("a.run b");
                    seen.heights = all(".run i").map((bar) => bar.offsetHeight > 20);
                    await after(window.frameElement, "load", () => click("a.run", "2,002"));
                    seen.reached = [window.document.title, window.document.querySelector(".eyebrow span").textContent,
                        window.document.querySelector(".sentence").textContent];
                    await after(window.frameElement, "load", () => window.document.querySelector("a.run:has(+ span)").click());
                    seen.before = window.document.title;""");

            assertThat(seen.text("values")).isEqualTo("0|0|2,002|failed|1,999");
            assertThat(seen.text("linked")).isEqualTo("0|2,002|failed");
            assertThat(seen.text("heights")).isEqualTo("false|false|true|true|true");
            assertThat(seen.text("reached"))
                    .startsWith("pgcmp: different · shop/berlin|pgcmp audit shop/berlin|2,002 differing rows");
            assertThat(seen.text("before")).isEqualTo("pgcmp: match · shop/berlin");
        }
    }

    @ParameterizedTest
    @EnumSource
    void pickingFromALongFleetKeepsScrollAndFocusAndSetsTheTitle(Browser browser) {
        for (Screen screen : List.of(Screen.LAPTOP, Screen.PHONE)) {
            Seen seen = browser.run(fleet(), "", screen, """
                    seen.first = [document.title, ...texts(".sentence")];
                    const [list, link] = [document.querySelector(".runs"), all(".runs a").at(-1)];
                    list.scrollTop = list.scrollHeight;
                    link.focus();
                    const scrolled = list.scrollTop;
                    await after(window, "hashchange", () => link.click());
                    seen.kept = [scrolled > 0, Math.abs(list.scrollTop - scrolled) < 2, document.activeElement === link];
                    seen.then = [document.title, ...texts("[aria-current=true] code, h1")];
                    seen.tags = [...link.querySelectorAll(".tag")].map((each) => each.textContent);""");

            assertThat(seen.text("first")).isEqualTo("pgcmp: error · shop/down0|</template><b>down");
            assertThat(seen.texts("kept")).containsOnly("true");
            assertThat(seen.text("then")).isEqualTo("pgcmp: different · shop/berlin|shop/berlin|different");
            assertThat(seen.text("tags"))
                    .isEqualTo("1,999 changed|1 schema|2 new|1,998 persisting|3 gone|1 deselected");
        }
    }

    @Test
    void theAddressChoosesTheRunWhoseVerdictIsThatOfTheList() {
        Seen seen = CHROMIUM.run(fleet(), "#shop/late", Screen.LAPTOP, """
                seen.shown = [document.title, ...onScreen("[aria-current=true] code, h1, #verdict .remark")];""");

        assertThat(seen.text("shown")).isEqualTo("pgcmp: error · shop/late|shop/late|error|Errorno room for metrics");
    }

    @Test
    void followsDefinitionsThatDifferAndTagsThemInTheFleet(@TempDir Path own) throws IOException {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (id int PRIMARY KEY)");
            Path config = Files.writeString(own.resolve("audit.yaml"), """
                    version: 1
                    defaults: {dsn1: '%s', dsn2: '%s', table: t}
                    audits: {rows: {jobs: 1}, all: {definitions: true, ignore: [role]}}
                    """.formatted(
                            sides.side1().dsn(), sides.side2().dsn()));
            Request request =
                    Request.EMPTY.with(Audits.CONFIG, config.toString()).with(Options.HTML, own + "/all.html");
            for (String change : List.of(
                    "CREATE INDEX a ON t (id); CREATE INDEX b ON t (id DESC)",
                    "DROP INDEX a; CREATE INDEX c ON t ((-id))")) {
                sides.side1().execute(change);
                AuditConfigRun.run(request, List.of(), Map.of(), AuditListener.NONE, OutputStream.nullOutputStream());
            }
        }

        Seen seen = CHROMIUM.run(own.resolve("all.html"), """
                seen.list = texts(".runs :is(code, .dot, .tag)");
                seen.tables = texts("summary > code");
                seen.findings = texts(".subject :is(code, .new, .persisting), .former :is(.tag, code)");""");

        assertThat(seen.text("list"))
                .isEqualTo("all/dsn2|different|2 schema|1 new|1 persisting|1 gone|rows/dsn2|match");
        assertThat(seen.text("tables")).isEqualTo("public.t");
        assertThat(seen.text("findings")).startsWith("persisting|public.b|new|public.c|gone|index public.a");
    }

    private static Path fleet() {
        Path page = requireNonNull(last.folder()).resolve("report.html");
        List<AuditIndexPage.ListedRun> runs = new ArrayList<>();
        runs.add(new AuditIndexPage.ListedRun(last, page));
        for (int i = 0; i < 40; i++) {
            runs.add(new AuditIndexPage.ListedRun(failed("down" + i, "</template><b>down"), null));
        }
        runs.add(new AuditIndexPage.ListedRun(failed("late", "no room for metrics"), page));
        Path fleet = directory.resolve("fleet.html");
        AuditIndexPage.write(fleet, OutputStream.nullOutputStream(), runs);
        return fleet;
    }

    private static Outcome failed(String replica, String error) {
        return new Outcome("shop", replica, Status.ERROR, 0, Counts.ZERO, 0, List.of(error), null, null, false, null);
    }
}
