package io.pgcmp.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Side 2 has a row that its index lacks, so reading by key finds the tables equal. */
class IncompleteIndexTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "--method blocks --filter k>0",
                "--method blocks --max-rate 1GB",
                "--method blocks --max-snapshot 1ms",
                "--method digest --max-snapshot 1ms"
            })
    void itIsAnErrorHoweverTheTableIsRead(String options) {
        String[] arguments = ("--table t --rows 100 " + options).split(" ");
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (k int PRIMARY KEY); INSERT INTO t SELECT generate_series(1, 5000); ANALYZE t");
            assertThat(Comparing.compare(sides, arguments).status()).isEqualTo(Status.MATCH);
            String ready = "UPDATE pg_index SET indisready = %s WHERE indrelid = 't'::regclass";
            sides.side2().execute(ready.formatted(false));
            sides.side2().execute("INSERT INTO t VALUES (9999)");
            sides.side2().execute(ready.formatted(true));
            assertThat(Comparing.compare(sides, arguments).errors())
                    .singleElement()
                    .asString()
                    .contains("REINDEX");
        }
    }
}
