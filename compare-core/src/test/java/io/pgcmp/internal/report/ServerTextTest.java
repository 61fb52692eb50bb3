package io.pgcmp.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.io.Escaping;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerTextTest {
    @Test
    void quotesARowAsTheServerDoes() {
        try (Database database = Server.shared(1).createDatabase()) {
            List<List<String>> rows = database.rows("""
                    SELECT ROW(a, b, '', NULL::text)::text, a, b, '', NULL
                    FROM generate_series(1, 400) n, LATERAL (SELECT chr(n), 'x' || chr(n) || chr(n)) v (a, b)""");
            assertThat(rows).hasSize(400).allSatisfy(row -> {
                // The server has doubled the backslashes already.
                String escaped = Escaping.printable(row.get(0)).replace("\\\\\\\\", "\\\\");
                assertThat(Escaping.row(row.subList(1, 5))).isEqualTo(escaped);
            });
        }
    }
}
