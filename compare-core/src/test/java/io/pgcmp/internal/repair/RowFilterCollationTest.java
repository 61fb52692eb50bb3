package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing;
import io.pgcmp.model.Status;
import io.pgcmp.repair.Written;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Side 1's database sorts as English does, and side 2's by bytes, with capitals first. */
class RowFilterCollationTest {
    @TempDir
    Path directory;

    private Sides sides;
    private Repairing pair;

    @BeforeEach
    void createSides() {
        assumeTrue(Server.shared(1).majorVersion() >= 15);
        sides = new Sides(
                Server.shared(1).createDatabase("LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"),
                Server.shared(2).createDatabase());
        pair = new Repairing(sides, directory);
    }

    @AfterEach
    void dropSides() {
        if (sides != null) {
            sides.close();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            text             | text                     | v < 'm' AND id < 10 | Zebra | apple
            text COLLATE "C" | text COLLATE "en-x-icu"  | v < 'M'             | apple | Lime
            varchar          | text                     | lower(v) = 'é'      | E     | É
            text             | text COLLATE any_case    | v = 'a'             | A     | a
            """)
    void sideTwosRowsAreJudgedUnderSideOnesCollation(
            String type1, String type2, String filter, String own, String stray) {
        sides.side2()
                .execute(
                        "CREATE COLLATION any_case (provider = icu, locale = '@colStrength=secondary', deterministic = false)");
        replicate(type1, type2, filter, stray);
        sides.side2().execute("INSERT INTO t VALUES (2, '" + own + "')");
        assertThat(Comparing.compare(sides, "--all").status()).isEqualTo(Status.MATCH);

        sides.side2().execute("INSERT INTO t VALUES (3, '" + stray + "')");
        assertThat(Comparing.compare(sides, "--all").differences())
                .containsExactly("public.t extra [3] null [" + stray + "]");
        pair.apply();
        assertThat(sides.side2().value("SELECT array_agg(id ORDER BY id) FROM t"))
                .isEqualTo("{1,2}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            text  | v < 'm'       | apple     | Zebra
            jsonb | v ->> 0 < 'm' | ["apple"] | ["Zebra"]
            """)
    void whereSideTwoCannotEvaluateTheFilterItsExtraRowsStay(String type, String filter, String sent, String own) {
        if (type.equals("text")) {
            dropSideOnesCollation();
        }
        replicate(type, type, filter, sent);
        assertThat(Comparing.compare(sides, "--all").status()).isEqualTo(Status.MATCH);

        sides.side2().execute("INSERT INTO t VALUES (2, '" + own + "')");
        assertThat(Comparing.compare(sides, "--all").status()).isEqualTo(Status.INCONCLUSIVE);

        sides.side2().execute("DELETE FROM t WHERE id = 1");
        assertThat(pair.apply().written()).isEqualTo(new Written(1, 0, 0));
        assertThat(sides.side2().value("SELECT array_agg(id ORDER BY id) FROM t"))
                .isEqualTo("{1,2}");
        assertThat(pair.apply().remaining().status()).isEqualTo(Status.INCONCLUSIVE);
    }

    @Test
    void equalityNeedsNoCollation() {
        dropSideOnesCollation();
        replicate("text", "text", "v IN ('a < b', 'c') AND id < 10", "c");
        sides.side2().execute("INSERT INTO t VALUES (2, 'own'), (3, 'c')");
        assertThat(Comparing.compare(sides, "--all").differences()).containsExactly("public.t extra [3] null [c]");
    }

    private void dropSideOnesCollation() {
        sides.side2().execute("DROP COLLATION \"en-US-x-icu\"");
    }

    private void replicate(String type1, String type2, String filter, String value) {
        sides.side1()
                .execute("CREATE TABLE t (id int PRIMARY KEY, v " + type1 + "); INSERT INTO t VALUES (1, '" + value
                        + "'); ALTER TABLE t REPLICA IDENTITY FULL;"
                        + "CREATE PUBLICATION pub FOR TABLE t WHERE (" + filter + ")");
        sides.side2().execute("CREATE TABLE t (id int PRIMARY KEY, v " + type2 + ")");
        sides.subscribe("pub");
    }
}
