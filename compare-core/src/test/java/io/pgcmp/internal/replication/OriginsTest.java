package io.pgcmp.internal.replication;

import static io.pgcmp.Comparing.compare;
import static io.pgcmp.internal.replication.Replicas.ROWS;
import static io.pgcmp.internal.replication.Replicas.TABLE;
import static io.pgcmp.internal.replication.Replicas.assertRefused;
import static io.pgcmp.internal.replication.Replicas.assertUnsettled;
import static io.pgcmp.internal.replication.Replicas.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Comparing;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Subscriptions with {@code origin = none}. */
class OriginsTest {
    private final Sides sides = Sides.create(Replicas.withOrigins(1), Replicas.withOrigins(2));
    private final Database a = sides.side1();
    private final Database b = sides.side2();
    private final String slot = "s_" + b.name();

    @TempDir
    Path directory;

    @BeforeEach
    void create() {
        sides.both(TABLE + "CREATE PUBLICATION p FOR TABLE t");
        a.execute(ROWS);
        subscribe(a, b, slot, "p", "origin = none");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void twoWayReplicationIsComparedButNotRepaired() {
        subscribe(b, a, slot, "p", "copy_data = false", "origin = none");
        Holding lock = Holding.lock(a, "t", "EXCLUSIVE");
        try (lock) {
            b.execute("INSERT INTO t VALUES (11, 'on its way')");
            assertUnsettled(compare(sides, "--table", "t", "--settle", "300ms"), "side 1 is");
        }
        assertThat(compare(sides, "--table", "t").status()).isEqualTo(Status.MATCH);

        Replicas.writeWithOrigin(b, "DELETE FROM t WHERE id = 1");
        assertThat(compare(sides, "--table", "t").differences()).containsExactly("public.t missing [1] [x] null");
        assertThatThrownBy(() -> Replicas.repair(Comparing.request(sides, "--table", "t"), directory))
                .hasMessageContaining("two-way replication");
    }

    @Test
    void rowsThatAreLeftOutAreNoDrift() {
        try (Database head = b.server().createDatabase()) {
            head.execute(TABLE + "CREATE PUBLICATION h FOR TABLE t");
            subscribe(head, a, slot + "_head", "h");
            head.execute("INSERT INTO t VALUES (11, 'not passed on')");
            a.awaitTrue("SELECT count(*) = 11 FROM t");

            assertThat(Replicas.settling(sides)).contains("unsettled");
            assertRefused(
                    Replicas.repair(Comparing.request(sides, "--table", "t", "--settle", "200ms"), directory),
                    "reach side 1 by replication");
        }
    }
}
