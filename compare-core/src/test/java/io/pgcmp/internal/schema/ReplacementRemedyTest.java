package io.pgcmp.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.model.Finding;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.api.Test;

/** An object is dropped and made anew only where that removes the difference. */
class ReplacementRemedyTest {
    @Test
    void anIndexIsNotRebuiltForWhatCreateIndexDoesNotSay() {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (a int); CREATE INDEX plain ON t (a); CREATE INDEX computed ON t ((a + 1))");
            sides.side1().execute("ALTER TABLE t CLUSTER ON plain; ALTER INDEX computed ALTER 1 SET STATISTICS 7");
            assertThat(Schemas.compare(Schemas.request(sides)).findings())
                    .extracting(Finding::remedy)
                    .hasSize(2)
                    .containsOnly("Alter the index on side 2 to be as on side 1.");
        }
    }
}
