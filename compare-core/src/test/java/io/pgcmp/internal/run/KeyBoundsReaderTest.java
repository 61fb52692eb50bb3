package io.pgcmp.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Pgcmp;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.model.KeyBounds;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class KeyBoundsReaderTest {
    @Test
    @Tag("versions")
    void readsEachColumnsEndsWhereAnIndexHasThem() {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE TYPE mood AS ENUM ('sad', 'glad');
                    CREATE TABLE a (flag bool, day timestamptz, "N" numeric, PRIMARY KEY (flag, day, "N"));
                    CREATE TABLE b (mood mood, id int, PRIMARY KEY (mood, id));
                    CREATE TABLE c (id int);
                    CREATE TABLE d (id int PRIMARY KEY);
                    CREATE TABLE d_child () INHERITS (d)""");
            sides.side1().execute("""
                    INSERT INTO a VALUES (false, '2025-01-01', 1.50), (false, '2025-01-01', 20), (false, '2025-02-01', 99),
                                         (true, '2030-01-01', 0);
                    INSERT INTO b VALUES ('sad', 1), ('glad', 2);
                    INSERT INTO c VALUES (1), (2);
                    INSERT INTO d_child VALUES (1), (2)""");
            Request request =
                    Request.of(sides.side1().dsn(), sides.side2().dsn()).with(Options.TABLE, "?");
            try (Result withoutPage = Pgcmp.compare(request, Listener.NONE)) {
                assertThat(withoutPage.tables()).flatMap(TableResult::keyBounds).isEmpty();
            }

            try (Result result = Pgcmp.compare(request.with(Options.HTML, "report.html"), Listener.NONE)) {
                assertThat(result.tables())
                        .map(TableResult::keyBounds)
                        .containsExactly(
                                List.of(
                                        new KeyBounds("f", "t"),
                                        new KeyBounds("2025-01-01 00:00:00+00", "2025-02-01 00:00:00+00"),
                                        new KeyBounds("1.50", "20")),
                                List.of(new KeyBounds("sad", "glad")),
                                List.of(),
                                List.of());
            }
        }
    }

    @Test
    void aLockedTableCostsOnlyItsBounds() throws SQLException {
        try (Sides sides = Sides.create();
                TempFile tempFile = new TempFile();
                Connection other = sides.side1().connect();
                Statement statement = other.createStatement()) {
            sides.both("CREATE TABLE t (id int PRIMARY KEY)");
            sides.side1().execute("INSERT INTO t VALUES (1), (2)");
            Request request = Request.of(sides.side1().dsn(), sides.side2().dsn())
                    .with(Options.TABLE, "t")
                    .with(Options.HTML, "report.html");

            Result result = ComparisonRun.open(request, Listener.NONE, tempFile, run -> {
                List<TablePlan> plans = run.comparisonPlan().plans();
                Result found = run.find(plans);
                Unchecked.run(() -> statement.execute("BEGIN; LOCK TABLE t"));
                return KeyBoundsReader.addTo(found, plans, run.context());
            });

            assertThat(result.status()).isEqualTo(Status.DIFFERENT);
            assertThat(result.tables().get(0).keyBounds()).isEmpty();
        }
    }
}
