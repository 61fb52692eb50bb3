package io.pgcmp.cli;

import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code cutover --exclude-table} means the same tables in every check. */
class CutoverExclusionTest {
    @Test
    void theDefinitionsOfANamesakeAreCompared(@TempDir Path directory) {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE SCHEMA apart; CREATE SCHEMA later; CREATE TABLE log (id int PRIMARY KEY);
                    CREATE TABLE apart.log (id int PRIMARY KEY); CREATE TABLE later.log (id int PRIMARY KEY)""");
            sides.side1().execute("""
                    CREATE INDEX ON log (id); CREATE INDEX ON apart.log (id); CREATE INDEX ON later.log (id);
                    CREATE PUBLICATION pub FOR TABLE apart.log, later.log;
                    ALTER DATABASE %s SET search_path = public, later""".formatted(sides.side1().name()));
            sides.subscribe("pub");
            new Cutover(sides, directory)
                    .run("-T", "log")
                    .is("no-go")
                    .has("blocker", "index apart.log_id_idx", "index later.log_id_idx");
        }
    }
}
