package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Status;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A generated column that both sides have is compared, though replication does not send it. */
@Tag("versions")
class GeneratedColumnsTest extends WithSides {
    private static final String KEYED = "id int PRIMARY KEY, v int, g int";
    private static final String KEYLESS = "id int, v int, g int";
    private static final String TWICE = " GENERATED ALWAYS AS (v * 2) STORED";
    private static final String SQUARE = " GENERATED ALWAYS AS (v * v) STORED";

    @Test
    void anotherExpressionIsADifference() {
        assertThat(replicate(KEYED + TWICE, KEYED + SQUARE, "").differences())
                .containsExactly("public.t changed [2] [3, 6] [3, 9]");
        assertThat(pair.apply().remaining().status()).isEqualTo(Status.DIFFERENT);
    }

    @Test
    void aVirtualColumnIsComparedToo() {
        assumeTrue(sides.side2().server().majorVersion() >= 18);
        assertThat(replicate(KEYED + TWICE, KEYED + SQUARE.replace("STORED", "VIRTUAL"), "")
                        .differences())
                .containsExactly("public.t changed [2] [3, 6] [3, 9]");
    }

    @Test
    void aPlainColumnThatNothingFillsIsADifference() {
        assertThat(replicate(KEYED + TWICE, KEYED, "").counts().changed()).isEqualTo(2);
        pair.mends();
    }

    @Test
    void oneThatIsComputedFromAnUnpublishedColumnIsLeftOut() {
        assumeTrue(sides.side1().server().majorVersion() >= 15);
        assertThat(replicate(KEYED + TWICE, KEYED + TWICE, "(id)").status()).isEqualTo(Status.MATCH);
    }

    @Test
    void withoutAKeyRowsAreNotDeletedForTheirGeneratedColumn() {
        assertThat(replicate(KEYLESS + TWICE, KEYLESS + SQUARE, "").counts().extra())
                .isEqualTo(1);
        pair.apply();
        assertThat(sides.side2().value("SELECT count(*) FROM t")).isEqualTo("2");
    }

    @Test
    void withoutAKeyAPlainColumnIsNotFilledSoThatDeletesStillFindTheirRows() {
        assertThat(replicate(KEYLESS + TWICE, KEYLESS, "").schema())
                .singleElement()
                .asString()
                .contains("replication does not fill it");
        sides.side2().execute("DELETE FROM t WHERE id = 1");
        pair.apply();
        assertThat(sides.side2().value("SELECT count(*) FROM t WHERE g IS NULL"))
                .isEqualTo("2");
    }

    @Test
    void norIsItFilledUnderAUniqueIndexThatTheApplyWorkerDoesNotSearch() {
        String unique = "id int NOT NULL UNIQUE, v int, g int";
        assertThat(replicate(unique + TWICE, unique, "").schema())
                .singleElement()
                .asString()
                .contains("replication does not fill it");
        pair.apply();
        assertThat(sides.side2().value("SELECT count(g) FROM t")).isEqualTo("0");
    }

    private Outcome replicate(String side1, String side2, String columnList) {
        sides.side1()
                .execute("CREATE TABLE t (" + side1 + "); INSERT INTO t VALUES (1, 2), (2, 3);"
                        + "CREATE PUBLICATION pub FOR TABLE t " + columnList);
        sides.side2().execute("CREATE TABLE t (" + side2 + ")");
        sides.subscribe("pub");
        return Comparing.compare(sides, "--all");
    }
}
