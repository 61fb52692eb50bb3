package io.pgcmp.internal.replication;

import static io.pgcmp.internal.replication.Replicas.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Frees a subscription that is stuck on a duplicate key. */
class UnblockTest {
    private final Sides sides = Sides.create();

    @TempDir
    Path directory;

    @BeforeEach
    void subscribe() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY, v text UNIQUE)");
        sides.side1().execute("INSERT INTO t VALUES (1, 'a'), (2, 'b'); CREATE PUBLICATION p FOR TABLE t");
        sides.subscribe("p");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    private void jam(String rows2, String rows1) {
        int logged = sides.side2().server().log().length();
        sides.side2().execute("INSERT INTO t VALUES " + rows2);
        sides.side1().execute("INSERT INTO t VALUES " + rows1);
        Await.until(
                "the conflict",
                () -> sides.side2().server().log().substring(logged).contains("already exists"));
    }

    private Replicas.Repair unblock(String... arguments) {
        return Replicas.repair(
                Comparing.request(sides, arguments).with(Options.TABLE, "t").with(RepairOptions.UNBLOCK), directory);
    }

    /** The row in the way has the same key, is equal, or has another key and the same unique value. */
    @ParameterizedTest
    @ValueSource(strings = {"(4, 'own')", "(4, 'd')", "(9, 'd')"})
    void deletesTheRowInTheWayAndBringsBackOneThatWasNot(String row) throws IOException {
        jam(row, "(4, 'd')");

        Replicas.Repair repair = unblock("--filter", "id > 1");

        assertThat(repair.remaining().status()).as("%s", repair).isEqualTo(Status.MATCH);
        assertThat(repair.written()).isEqualTo(3);
        assertThat(Files.readString(repair.journal()))
                .contains(row.replaceAll("\\((\\d), '(\\w+)'\\)", "[\"$1\",\"$2\"]"));
        sides.side1().execute("INSERT INTO t VALUES (5, 'e')");
        sides.awaitApplied();
        assertThat(sides.side2().rows("TABLE t ORDER BY 1"))
                .isEqualTo(sides.side1().rows("TABLE t ORDER BY 1"));
    }

    @Test
    void isNoMatchWhileAnotherRowIsInTheWay() {
        jam("(4, 'own'), (5, 'own too')", "(4, 'd'), (5, 'e')");

        Replicas.Repair repair = unblock("--filter", "id = 4", "--settle", "300ms");

        assertThat(repair.remaining().schema()).singleElement().asString().contains("has not caught up");
        Pgcmp.undo(repair.journal(), Comparing.request(sides).with(RepairOptions.APPLY), Listener.NONE);
        assertThat(sides.side2().value("SELECT v FROM t WHERE id = 4")).isEqualTo("own");
    }

    @Test
    void makingTheRowEqualIsRefused() {
        jam("(4, 'own')", "(4, 'd')");

        assertRefused(Replicas.repair(Comparing.request(sides, "--table", "t", "--as-is"), directory), "--unblock");
    }

    @Test
    void needsNamedRowsAndAStuckSubscription() {
        assertThatThrownBy(this::unblock).hasMessageContaining("needs one --table, and a --filter");
        assertThatThrownBy(() -> unblock("--filter", "id = 1")).hasMessageContaining("no subscription is stuck");

        Holding lock = Holding.lock(sides.side2(), "t", "SHARE");
        try (lock) {
            sides.side1().execute("INSERT INTO t VALUES (3, 'late')");
            assertThatThrownBy(() -> unblock("--filter", "id = 1")).hasMessageContaining("no subscription is stuck");
        }
    }
}
