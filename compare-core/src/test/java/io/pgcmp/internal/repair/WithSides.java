package io.pgcmp.internal.repair;

import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test two new databases. */
abstract class WithSides {
    /** Ten rows, of which side 2 has one changed, one missing and one extra once {@link #DRIFT} has run there. */
    static final String TABLE =
            "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT i, 'v' || i FROM generate_series(1, 10) i;";

    static final String DRIFT =
            "UPDATE t SET v = 'drift' WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (99, 'extra');";

    @TempDir
    Path directory;

    Sides sides;
    Repairing pair;

    @BeforeEach
    void createSides() {
        sides = Sides.create();
        pair = new Repairing(sides, directory);
    }

    @AfterEach
    void dropSides() {
        sides.close();
    }

    /** A role on both sides that is no superuser and may read and write every table. */
    Request asWriter(String... arguments) {
        sides.both("""
                DO $$ BEGIN CREATE ROLE mender LOGIN; EXCEPTION WHEN duplicate_object THEN END $$;
                GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO mender""");
        return pair.request(arguments)
                .with(Options.DSN1, sides.side1().dsn("mender"))
                .with(Options.DSN2, sides.side2().dsn("mender"));
    }
}
