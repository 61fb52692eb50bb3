package io.pgcmp.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The method that {@code --explain} names is the one that a table which matches is reported with. */
class ExplainTest {
    private static Sides sides;

    @BeforeAll
    static void createTables() {
        sides = Sides.create();
        sides.both("""
                CREATE TABLE large AS SELECT n AS id, repeat('x', 1000) AS v FROM generate_series(1, 1000) n;
                ALTER TABLE large ADD PRIMARY KEY (id);
                DO $$ BEGIN FOR i IN 1..11 LOOP
                  EXECUTE format('CREATE TABLE small%s AS SELECT 1 AS id', i);
                END LOOP; END $$""");
    }

    @AfterAll
    static void dropTables() {
        sides.close();
    }

    /** With two workers, eleven small tables make a batch of ten and a batch of one. */
    @ParameterizedTest
    @CsvSource({
        "--table small1, blocks, 1",
        "--table small1 --method digest, digest, 1",
        "--table small1 --table small2, digest, 2",
        "--table small* --jobs 2, digest, 11",
        "--table small* --method blocks, blocks, 11",
        "--table small1 --table small2 --shard 0/2, blocks, 2",
        "--table large, digest, 1",
        "--table large --max-snapshot 5ms, blocks, 1"
    })
    void namesTheMethodThatIsReported(String arguments, String method, int tables) {
        Request request = Comparing.request(sides, arguments.split(" "));
        List<String> explained = Pgcmp.explain(request).lines().stream()
                .filter(line -> line.startsWith("  method: "))
                .map(line -> line.replaceFirst("  method: (\\w+).*", "$1"))
                .toList();
        Comparing.Outcome outcome = Comparing.compare(request);

        assertThat(outcome.status()).isEqualTo(Status.MATCH);
        assertThat(explained).hasSize(tables).containsOnly(method);
        assertThat(outcome.tables().stream().map(table -> String.valueOf(table.method())))
                .isEqualTo(explained);
    }
}
