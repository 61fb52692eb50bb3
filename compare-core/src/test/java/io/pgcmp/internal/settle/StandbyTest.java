package io.pgcmp.internal.settle;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A physical standby in each place where one can stand. */
class StandbyTest {
    private static final String DRIFT = "public.keyed missing [200] [0, row 200] null";

    private static Server primary;
    private static Server standby;

    @BeforeAll
    static void start() {
        primary = Server.start();
        standby = primary.startStandby("hot_standby_feedback=on");
    }

    @AfterAll
    static void stop() {
        standby.close();
        primary.close();
    }

    @Test
    void aStandbyMatchesItsPrimaryUnderLoadOnEitherSide() {
        try (Sides sides = Sides.create(primary, Server.shared(2))) {
            WriteLoad.createTables(sides);
            Database copy = copyOf(sides.side1());
            try (WriteLoad load = WriteLoad.start(sides.side1(), 5)) {
                for (int run = 0; run < 3; run++) {
                    assertThat(compare(new Sides(sides.side1(), copy), "--all").status())
                            .isEqualTo(Status.MATCH);
                    assertThat(compare(new Sides(copy, sides.side1()), "--all").status())
                            .isEqualTo(Status.MATCH);
                }
                assertThat(load.writes()).isPositive();
            }
        }
    }

    @Test
    void pausedReplayLeavesRowsUnsettled() {
        try (Sides sides = subscribed(primary, Server.shared(2))) {
            Database copy = copyOf(sides.side1());
            copy.execute("SELECT pg_wal_replay_pause()");
            try {
                sides.side1().execute("INSERT INTO keyed VALUES (999, 0, 'late')");
                sides.awaitApplied();
                assertUnsettled(new Sides(sides.side1(), copy), "replay is paused on side 2");
                assertUnsettled(new Sides(copy, sides.side1()), "side 1, a standby, is");
                assertUnsettled(new Sides(copy, sides.side2()), "side 1, a standby, is");
            } finally {
                copy.execute("SELECT pg_wal_replay_resume()");
            }
        }
    }

    @Test
    void aStandbyOfThePublisherStandsInForIt() {
        try (Sides sides = subscribed(primary, Server.shared(2))) {
            sides.side2().execute("DELETE FROM keyed WHERE id = 200");
            Sides compared = new Sides(copyOf(sides.side1()), sides.side2());
            try (WriteLoad load = WriteLoad.start(sides.side1(), 6)) {
                for (int run = 0; run < 3; run++) {
                    assertThat(compare(compared, "--all").differences()).containsExactly(DRIFT);
                }
                assertThat(load.writes()).isPositive();
            }
        }
    }

    @Test
    void aStandbyOfTheSubscriberIsSettledByTime() {
        try (Sides sides = subscribed(Server.shared(1), primary)) {
            sides.side2().execute("DELETE FROM keyed WHERE id = 200");
            assertByTime(compare(new Sides(sides.side1(), copyOf(sides.side2())), "--all", "--settle", "300ms"));
        }
    }

    @Test
    void anotherToolsReplicaIsSettledByTimeWhenAsked() {
        try (Sides sides = Sides.create()) {
            WriteLoad.createTables(sides);
            sides.side2()
                    .execute(
                            "INSERT INTO keyed SELECT i, 0, 'row ' || i FROM generate_series(0, 400) i WHERE i <> 200");
            assertByTime(compare(sides, "--table", "keyed", "--settle", "300ms"));
            assertThat(compare(sides, "--table", "keyed").notes()).noneMatch(note -> note.contains("weaker"));
        }
    }

    private static Sides subscribed(Server publisher, Server subscriber) {
        Sides sides = Sides.create(publisher, subscriber);
        WriteLoad.createTables(sides);
        sides.side1().execute("CREATE PUBLICATION pub FOR ALL TABLES");
        sides.subscribe("pub");
        return sides;
    }

    private static Database copyOf(Database original) {
        new Sides(original, standby.database("postgres")).awaitApplied();
        return standby.database(original.name());
    }

    private static void assertByTime(Outcome outcome) {
        assertThat(outcome.differences()).containsExactly(DRIFT);
        assertThat(outcome.notes()).anyMatch(note -> note.contains("by time, which is the weaker check"));
    }

    private static void assertUnsettled(Sides sides, String cause) {
        Outcome outcome = compare(sides, "--all", "--settle", "200ms");
        assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.INCONCLUSIVE);
        assertThat(outcome.notes()).anyMatch(note -> note.contains(cause));
    }
}
