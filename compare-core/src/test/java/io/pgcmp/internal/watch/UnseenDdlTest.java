package io.pgcmp.internal.watch;

import static io.pgcmp.Comparing.request;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.model.Pair;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DDL that takes no lock against a writer or a reader, and so can overlap with either. */
@Tag("versions")
class UnseenDdlTest {
    @Test
    void aWriteThatIsDecodedUnderAnEarlierNameIsNotMissed(@TempDir Path state) throws SQLException {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE SCHEMA s; CREATE TABLE s.t (id int PRIMARY KEY);
                    CREATE TYPE mood AS ENUM ('glad'); CREATE TABLE u (id mood PRIMARY KEY);
                    CREATE TABLE marker (id int PRIMARY KEY)""");
            try (Watching watching = new Watching(request(sides, "--all"), state).awaitProven();
                    Connection connection = sides.side2().connect();
                    Statement writer = connection.createStatement()) {
                sides.side2().execute("ALTER SCHEMA s RENAME TO was; ALTER TYPE mood RENAME VALUE 'glad' TO 'was'");
                writer.execute("BEGIN; INSERT INTO was.t VALUES (1); INSERT INTO u VALUES ('was')");
                // The marker is compared in full with the other two, unless they are held back.
                sides.side2().execute("""
                        ALTER SCHEMA was RENAME TO s; ALTER TYPE mood RENAME VALUE 'was' TO 'glad';
                        TRUNCATE marker; INSERT INTO marker VALUES (1)""");
                watching.awaitShown(shown -> shown.counts().extra() == 1);
                writer.execute("COMMIT");
                assertThat(watching.awaitProven().prove().rows().counts().extra())
                        .isEqualTo(3);
            }
        }
    }

    @Test
    void aPartitionThatOnlyAReadHasSeenMakesTheTableUnproven() {
        try (Sides sides = Sides.create();
                WatchedTables tables = new WatchedTables(Duration.ofMinutes(1), Optional.empty())) {
            sides.both("""
                    CREATE TABLE p (id int PRIMARY KEY) PARTITION BY RANGE (id);
                    CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10)""");
            Watching.withRun(request(sides, "--table", "p"), run -> {
                tables.connected(run);
                WatchedTable table = tables.all().get(0);
                TablePlan plan = table.plan();
                new PartitionGuard(tables).install(run.context().sessionPool());
                return run.context().sessionPool().with(sessions -> {
                    table.sawCatalogs(
                            sessions.both(session ->
                                    requireNonNull(StoredTable.read(session.side(), List.of(plan), session::query)
                                            .get(plan))),
                            null);
                    assertThat(table.startComparing(new Generation(1, new Pair<>(0L, 0L), Instant.now())))
                            .isTrue();
                    Snapshots.begin(sessions.side1(), plan);
                    Snapshots.begin(sessions.side2(), plan);
                    sides.side2().execute("CREATE TABLE high (LIKE p); ALTER TABLE p ATTACH PARTITION high DEFAULT");
                    sessions.side1().commit();
                    sessions.side2().commit();
                    sides.side2().execute("DROP TABLE high");
                    table.compared(
                            plan.result(Method.DIGEST, Counts.ZERO, Duration.ZERO, List.of(), List.of()),
                            OpenDifferences.none(List.of()),
                            new Generation(1, new Pair<>(0L, 0L), Instant.now()));
                    assertThat(table.reason()).contains("a partition was attached on side 2");
                    return true;
                });
            });
        }
    }
}
