package io.pgcmp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a person reads, on a subscription of 60 tables that is disabled. */
class TerminalTest {
    private static Sides sides;

    @TempDir
    private Path directory;

    @BeforeAll
    static void create() {
        sides = Sides.create();
        sides.both("""
                DO $$ BEGIN FOR n IN 1 .. 58 LOOP EXECUTE format('CREATE TABLE same%s AS SELECT 1 AS id', n); END LOOP; END $$;
                CREATE TABLE customers (id int PRIMARY KEY, name text, seen date); INSERT INTO customers VALUES (1, 'a');
                CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1), (2)""");
        sides.side1().execute("CREATE PUBLICATION shop_pub FOR TABLE orders, customers");
        sides.subscribeWith("copy_data = false, enabled = false", "shop_pub");
        sides.side1().execute("UPDATE orders SET id = 3 WHERE id = 1");
        sides.side1().execute("CREATE VIEW recent AS SELECT id FROM orders WHERE id > 1");
        sides.side2().execute("CREATE VIEW recent AS SELECT id FROM orders WHERE id > 2");
    }

    @AfterAll
    static void drop() {
        sides.close();
    }

    private String file(String name) {
        return directory.resolve(name).toString();
    }

    private List<String> arguments(String... typed) {
        List<String> all = new ArrayList<>(List.of(typed));
        if (!all.contains("-o")) {
            all.addAll(List.of("-o", file("diff")));
        }
        return all;
    }

    private Outcome pgcmp(String... typed) {
        return Outcome.of(Outcome.dsns(sides), arguments(typed));
    }

    private String onTerminal(String... typed) {
        ByteArrayOutputStream screen = new ByteArrayOutputStream();
        Main.run(arguments(typed), Outcome.dsns(sides), new Console(screen, screen, true));
        return screen.toString(UTF_8);
    }

    @Test
    void oneBadTableAmongSixtyFitsAScreenAndEndsInTheVerdict() {
        String screen = onTerminal("--all", "--as-is");
        List<String> lines = screen.replaceAll("(?s).*\r\u001b\\[K", "").lines().toList();
        assertThat(lines)
                .hasSizeLessThan(24)
                .allMatch(line -> line.length() <= 80)
                .noneMatch(line -> line.contains("same"));
        assertThat(lines).contains("public.orders").endsWith("different: 1 missing, 1 extra");
    }

    @Test
    void aLongRowIsWrappedOnATerminalAndNeverInsideAValue() {
        String columns = "(id int PRIMARY KEY, title text, body text)";
        try (Sides notes = Sides.create()) {
            notes.side1()
                    .execute("CREATE TABLE notes " + columns
                            + "; INSERT INTO notes VALUES (1, 'a title that has  two spaces in it', 'the text of it')");
            notes.side2()
                    .execute("CREATE TABLE notes " + columns
                            + "; INSERT INTO notes VALUES (1, 'a title that has two spaces in it', 'another text')");
            ByteArrayOutputStream screen = new ByteArrayOutputStream();
            Main.run(arguments("-t", "notes"), Outcome.dsns(notes), new Console(screen, screen, true));
            assertThat(screen.toString(UTF_8)).contains("""
              changed    id=1  title: 'a title that has  two spaces in it' on side 1,
                         'a title that has two spaces in it' on side 2  body:
                         'the text of it' on side 1, 'another text' on side 2
            """);
            assertThat(Outcome.of(Outcome.dsns(notes), arguments("-t", "notes")).out())
                    .containsPattern("changed .* 'another text' on side 2\n");
        }
    }

    @Test
    void aWaitSaysWhatItIsForAndAnUnsettledRowItsKind() {
        String screen = onTerminal("-t", "orders", "--settle", "1500ms");
        assertThat(screen)
                .contains("waiting: subscription \"sub\" is disabled")
                .doesNotContain("about 1 s left")
                .contains("  unsettled  extra  id=1\n", "  unsettled  missing  id=3\n")
                .endsWith("\ninconclusive: 2 unsettled\n");
    }

    @Test
    void aBarThatIsNearlyFullOrStandsStillTellsNoTimeLeft() {
        ProgressBar bar = new ProgressBar();
        long now = System.nanoTime() + Duration.ofMinutes(1).toNanos();
        assertThat(bar.line(50, 100, null, now)).endsWith(" left");
        assertThat(bar.line(99, 100, null, now)).endsWith("/s");
        assertThat(bar.line(99, 100, null, now + Duration.ofSeconds(9).toNanos()))
                .endsWith("unchanged for 9 s");
    }

    @Test
    void routineNotesWaitForVerbose() {
        assertThat(pgcmp("-t", "same1").quiet(0)).doesNotContain("note:");
        assertThat(pgcmp("-t", "same1", "--verbose").out()).contains("note: there is no usable key");
        assertThat(pgcmp("-t", "customers").quiet(0)).contains("but is disabled");
    }

    @Test
    void aNarrowedMatchSaysSoInEveryOutputAndThroughAMerge() throws IOException {
        List<String> outputs =
                List.of("--summary", file("summary"), "--html", file("page"), "--metrics", file("m.prom"));
        List<String> compare =
                arguments("-t", "customers", "-t", "orders", "--exclude-table", "orders", "-o", file("jsonl"));
        compare.addAll(List.of("--filter", "id < 5", "--exclude-columns", "seen", "--format", "jsonl"));
        for (List<String> command : List.of(compare, arguments("merge", file("jsonl")))) {
            command.addAll(outputs);
            assertThat(Outcome.of(Outcome.dsns(sides), command).quiet(0))
                    .contains("scope: these tables are excluded: public.orders\n", "id < 5", "not compared: \"seen\"\n")
                    .endsWith("\nmatch: no difference, but some rows, columns and tables were left out\n");
            for (String name : List.of("summary", "page", "jsonl")) {
                assertThat(directory.resolve(name))
                        .content()
                        .contains(
                                "{\"kind\":\"filter\",",
                                "{\"kind\":\"excluded_columns\",",
                                "{\"kind\":\"excluded_tables\",");
            }
            assertThat(directory.resolve("m.prom"))
                    .content()
                    .contains("pgcmp_narrowed{audit=\"m\",replica=\"\",table=\"public.customers\",kind=\"filter\"} 1");
        }
        assertThat(directory.resolve("diff")).hasContent("match");
    }

    @Test
    void anAuditSaysSoToo() throws IOException {
        Files.writeString(directory.resolve("audit.yaml"), """
                version: 1
                history: history
                audits:
                  shop: {dsn1: "%s", dsn2: "%s", table: customers, columns: name}
                """.formatted(
                        sides.side1().dsn(), sides.side2().dsn()));
        assertThat(Outcome.of(Map.of(), List.of("audit", "--config", file("audit.yaml")))
                        .quiet(0))
                .contains(": match; narrowed by its options; 1 table");
    }

    @Test
    void aFilterThatSelectsNothingStandsOut() {
        assertThat(pgcmp("-t", "orders", "--filter", "id > 99", "--summary", file("summary"))
                        .quiet(0))
                .contains("warning: --filter selects no row on either side\n")
                .endsWith("match: no difference, but NO ROW was compared: the filter selects none\n");
        assertThat(directory.resolve("summary")).content().contains("\"kind\":\"empty_filter\"");
        assertThat(pgcmp("-t", "customers", "--filter", "name <> 'private'", "--keys-only")
                        .quiet(0))
                .contains("--filter")
                .doesNotContain("private", "NO ROW");
    }

    @Test
    void unequalCountsOfAMatchAreExplained() {
        Request request = Request.of(sides.side1().dsn(), sides.side2().dsn()).with(Options.TABLE, "same1");
        ByteArrayOutputStream screen = new ByteArrayOutputStream();
        try (Result found = Pgcmp.compare(request, Listener.NONE)) {
            TableResult inFlight = new TableResult(
                    "public.t",
                    Layout.NONE,
                    null,
                    Counts.ofRows(7, 8),
                    Duration.ZERO,
                    List.of(),
                    List.of(),
                    null,
                    List.of());
            new ResultPrinter(new Console(screen, screen, false), request).show(found.withTables(List.of(inFlight)));
        }
        assertThat(screen.toString(UTF_8)).contains("the row counts differ because rows were still being replicated");
    }

    @Test
    void aFindingShowsBothSidesAndItsRemedy() {
        assertThat(Outcome.of(Outcome.dsns(sides), List.of("schema", "--ignore=role"))
                        .quiet(1))
                .containsPattern(
                        "view public.recent\n  blocker  (?s).*-.*id > 1.*\n +\\+.*id > 2.*\n  remedy\\s+CREATE")
                .doesNotContain("rows on side 1")
                .containsPattern("\ndifferent: \\d in the schema\n$");
    }

    @Test
    void aMistypedNameGetsASuggestion() {
        assertThat(pgcmp("-t", "ordres").err()).contains("Did you mean \"public.orders\"?");
        assertThat(pgcmp("-t", "public.Custmers").err()).contains("Did you mean \"public.customers\"?");
        assertThat(pgcmp("--schema", "pubilc").err()).contains("Did you mean \"public\"?");
        assertThat(pgcmp("-t", "invoices").err()).contains("no table matches").doesNotContain("Did you mean");
        assertThat(pgcmp("--subscription", "sbu").failure()).contains("The nearest is \"sub\".");
        assertThat(pgcmp("--publication", "shoppub").failure()).contains("The nearest is \"shop_pub\".");
        assertThat(pgcmp("repiar").failure()).contains("Did you mean \"repair\"?");
    }

    @Test
    void soDoesATableOfADatabaseWithoutReplication() {
        try (Sides plain = Sides.create()) {
            plain.both("CREATE TABLE orders (id int); CREATE SCHEMA sales; CREATE TABLE sales.invoices (id int)");
            assertThat(Outcome.of(Outcome.dsns(plain), arguments("-t", "order", "-t", "invoices"))
                            .err())
                    .contains("Did you mean \"public.orders\"?", "Did you mean \"sales.invoices\"?");
        }
    }

    @Test
    void helpIsACommandToo() {
        assertThat(Outcome.of(Map.of(), List.of("help", "repair")).quiet(0)).startsWith("Usage: pgcmp repair");
        assertThat(Outcome.of(Map.of(), List.of("help")).quiet(0)).contains("Commands:");
        assertThat(HelpText.overview()).hasSizeLessThan(24);
        assertThat(Outcome.of(Map.of(), List.of("help", "repiar")).failure()).contains("Did you mean \"repair\"?");
    }
}
