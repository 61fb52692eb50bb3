package io.pgcmp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompareTest {
    private static Sides sides;

    @TempDir
    private Path directory;

    @BeforeAll
    static void createTables() {
        sides = Sides.create();
        sides.both("""
                CREATE TABLE same AS SELECT n AS id FROM generate_series(1, 1200) n;
                CREATE TABLE many AS SELECT n AS id FROM generate_series(1, 25) n;
                CREATE TABLE orders (id int PRIMARY KEY, status text, total numeric);
                INSERT INTO orders VALUES (1, 'paid', 5), (2, 'paid', 6), (3, 'new', 7);
                CREATE TABLE U&"odd\\001b[2J" (U&"key\\009b" text PRIMARY KEY, U&"note\\0007" text);
                INSERT INTO U&"odd\\001b[2J" VALUES (E'a\\r', U&'\\001b]0;title\\0007\\202e')
                """);
        sides.side2().execute("""
                UPDATE orders SET status = 'lost' WHERE id = 1;
                UPDATE orders SET id = 4 WHERE id = 3;
                TRUNCATE many;
                UPDATE U&"odd\\001b[2J" SET U&"note\\0007" = U&'\\001b[31m'
                """);
    }

    @AfterAll
    static void dropTables() {
        sides.close();
    }

    private Path diff() {
        return directory.resolve("diff");
    }

    private Outcome pgcmp(String... arguments) {
        List<String> all = new ArrayList<>(List.of(arguments));
        if (!all.contains("-o")) {
            all.addAll(List.of("-o", diff().toString()));
        }
        return Outcome.of(Outcome.dsns(sides), all);
    }

    @Test
    void aMatch() {
        assertThat(pgcmp("-t", "same").quiet(0))
                .matches("compared: 1 table, 1,200 rows on side 1 and 1,200 on side 2, in .*\nmatch: no difference\n");
        assertThat(diff()).hasContent("match");
    }

    @Test
    void differencesShowJustTheColumnsThatDiffer() {
        assertThat(pgcmp("compare", "--table=orders").quiet(1))
                .endsWith("\ndifferent: 1 changed, 1 missing, 1 extra\n")
                .contains("""
                        public.orders
                          changed    id=1  status: paid on side 1, lost on side 2
                          missing    id=3
                          extra      id=4
                        """);
    }

    @Test
    void manyDifferencesAreLeftToTheFile() {
        assertThat(pgcmp("-t", "many").quiet(1)).contains("  and 15 more, in " + diff());
        assertThat(diff()).content().hasLineCount(25);
    }

    @Test
    void onlyTheTablesThatNeedAttentionAreListed() {
        assertThat(pgcmp("-t", "same", "-t", "orders", "-t", "many").quiet(1))
                .doesNotContain("same")
                .contains("""
                public.many    25 missing
                public.orders  1 changed, 1 missing, 1 extra

                compared: 3 tables, 1,228 rows on side 1 and 1,203 on side 2, in\s""");
    }

    @Test
    void aTableThatFailsOutranksTheRest() {
        Outcome outcome = pgcmp("-t", "same", "-t", "orders", "--filter", "total > 0");
        assertThat(outcome.exit()).isEqualTo(2);
        assertThat(outcome.out())
                .endsWith("\nerror: 1 changed, 1 missing, 1 extra, 1 table not compared\n")
                .contains("changed    id=1");
        assertThat(outcome.err()).startsWith("pgcmp: error: ").contains("public.same", "\"total\" does not exist");
    }

    @Test
    void aDiffFileOnStandardOutputHasItToItself() {
        Outcome outcome = pgcmp("-t", "orders", "-o", "-");
        assertThat(outcome.exit()).isEqualTo(1);
        assertThat(outcome.out()).isEqualTo("1 (paid,5) (lost,5)\n3 (new,7) NULL\n4 NULL (new,7)\n");
        assertThat(outcome.err()).contains("\ndifferent: ");
    }

    @Test
    void keysOnlyLeavesValuesOut() {
        assertThat(pgcmp("-t", "orders", "--keys-only").quiet(1))
                .contains("id=1  status\n")
                .doesNotContain("paid", "lost");
        assertThat(diff()).content().isNotEmpty().doesNotContain("paid", "lost");
    }

    @Test
    void explainWritesNoFile() {
        assertThat(pgcmp("-t", "orders", "--explain").quiet(0)).contains("public.orders", "SELECT");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void explainFailsWhereATableHasNoPlan() {
        assertThat(pgcmp("-t", "orders", "--key", "nonesuch", "--explain").exit())
                .isEqualTo(2);
    }

    @Test
    void anOptionOutranksTheEnvironment() {
        List<String> arguments = List.of("--dsn2", sides.side2().dsn(), "-t", "same", "-o", diff().toString());
        Map<String, String> environment = Map.of("PGCMP_DSN1", sides.side1().dsn(), "PGCMP_DSN2", "nonsense");
        assertThat(Outcome.of(environment, arguments).quiet(0)).contains("\nmatch: ");
        assertThat(Outcome.of(Map.of(), arguments).failure()).contains("--dsn1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--method=auto", "--explain", "--key=\u001b[H", "--filter=\"\u001b\" = 1", "--jobs=\u001b"})
    void noNameOrValueActsOnTheTerminal(String option) {
        Outcome outcome = pgcmp("-t", "odd*", option);
        assertThat(outcome.out() + outcome.err()).contains("\\x1B").doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\n]]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--table=nonesuch", "--jbos=2", "--jobs=none", "--dsn2=what=ever", "stray", "--resume"})
    void aFailedRunLeavesNoEarlierMatch(String mistake) {
        Path summary = directory.resolve("summary");
        pgcmp("-t", "same", "--summary", summary.toString()).quiet(0);
        assertThat(pgcmp("-t", "same", "--summary", summary.toString(), mistake).exit())
                .isEqualTo(2);
        assertThat(diff().toFile()).content().startsWith("#").doesNotContainPattern("(?m)^match");
        assertThat(summary).content().doesNotContainPattern("^\\{[^\\[]*\"match\"");
    }

    @Test
    void aMistypedCommandLeavesTheDiffFileAlone() {
        pgcmp("-t", "orders").quiet(1);
        assertThat(pgcmp("mrege").failure()).contains("unknown command \"mrege\"");
        assertThat(pgcmp("--keys-only", "merge").failure()).contains("\"merge\" must come before the options");
        assertThat(diff()).content().startsWith("1 (paid,5)");
    }

    @Test
    void aFailedMergeLeavesNoEarlierMatch() {
        String shard = directory.resolve("shard").toString();
        pgcmp("-t", "same", "--format", "jsonl", "-o", shard).quiet(0);
        pgcmp("merge", shard).quiet(0);
        pgcmp("merge", shard, "--format", "nonesuch").failure();
        assertThat(diff()).content().doesNotContainPattern("(?m)^match");

        pgcmp("merge", shard, "--format", "nonesuch", "-o", shard).failure();
        pgcmp("merge", shard).quiet(0);
    }

    @Test
    void onlyATerminalGetsTheProgressBar() {
        for (boolean terminal : List.of(false, true)) {
            ByteArrayOutputStream screen = new ByteArrayOutputStream();
            Console console = new Console(screen, screen, terminal);
            console.progress(1 << 20, 4 << 20);
            console.say("match");
            assertThat(screen.toString(UTF_8))
                    .matches(terminal ? "(?s)\r.*\\[#{6}-{18}] 25% .*/s.*\r\u001b\\[Kmatch\n" : "match\n");
        }
    }
}
