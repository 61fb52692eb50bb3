package io.pgcmp.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.api.Test;

class TableFailureTest {
    @Test
    void keysOnlyNamesTheSideAndTheCodeButNotTheValue() {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (id int PRIMARY KEY, v text)");
            sides.side2().execute("INSERT INTO t VALUES (1, 'secret')");
            Request request = Comparing.request(sides, "--table", "t", "--filter", "v::int > 0");
            assertThat(Comparing.compare(request).errors())
                    .singleElement()
                    .asString()
                    .startsWith("query failed on side 2: ")
                    .contains("secret");
            assertThat(Comparing.compare(request.with(Options.KEYS_ONLY)).errors())
                    .singleElement()
                    .asString()
                    .startsWith("query failed on side 2 with SQLSTATE 22P02\n")
                    .doesNotContain("secret");
        }
    }
}
