package io.pgcmp.internal.run;

import static io.pgcmp.Comparing.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Comparing;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a server refuses part of the monitor's work, it does the rest and says so. */
class RefusedMonitorTest {
    private static final String DDL = "SET lock_timeout = '30s'; VACUUM FULL t";

    @AutoClose
    private static Server server1;

    private final Sides sides = Sides.create(server1, Server.shared(2));
    private final String role = "watched_" + sides.side1().name();
    private final Request request =
            Request.of(sides.side1().dsn(role), sides.side2().dsn(role));

    /** A test locks a catalog. After autovacuum has visited any other, each login would wait for that lock. */
    @BeforeAll
    static void startSide1() {
        server1 = Server.start(Server.shared(1).majorVersion(), "autovacuum=off");
    }

    @BeforeEach
    void create() {
        sides.both("CREATE ROLE %s LOGIN; CREATE TABLE t AS SELECT 1 AS id; GRANT SELECT ON t TO %1$s".formatted(role));
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @ParameterizedTest
    @CsvSource({
        "FUNCTION pg_current_wal_insert_lsn, could not watch the lag",
        "pg_stat_activity, could not watch the load"
    })
    void ddlStillGetsThrough(String revoked, String note) {
        sides.side1().execute("ALTER TABLE t REPLICA IDENTITY FULL; CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribeWith("copy_data = false", "pub");
        sides.both("REVOKE ALL ON " + revoked + " FROM PUBLIC");
        Running run;
        Holding gate = Running.gate(sides.side2());
        try (gate) {
            run = Running.atGate(with(request, "--as-is"), sides.side2());
            sides.side2().execute(DDL);
            run.awaitNotice(note);
        }
        assertThat(run.outcome().status()).isEqualTo(Status.MATCH);
        assertThat(run.outcome().notes()).anyMatch(each -> each.startsWith(note));
    }

    @ParameterizedTest
    @CsvSource({"SELECT ON pg_catalog.pg_locks", "EXECUTE ON FUNCTION pg_catalog.pg_lock_status()"})
    void withoutPgLocksTheErrorSaysWhatToGrant(String privilege) {
        sides.side2().execute("REVOKE " + privilege + " FROM PUBLIC");
        assertThatThrownBy(() -> Comparing.compare(with(request, "--all")))
                .isInstanceOfSatisfying(
                        PgcmpException.class, e -> assertThat(e.hint()).contains("GRANT " + privilege));
        sides.side2().execute("GRANT " + privilege + " TO " + role);
        assertThat(Comparing.compare(with(request, "--all")).status()).isEqualTo(Status.MATCH);
    }

    @Test
    void aLimitThatCannotBeKeptIsAnError() {
        sides.side2().execute("REVOKE ALL ON pg_stat_activity FROM PUBLIC");
        assertThatThrownBy(() -> Comparing.compare(with(request, "--all", "--max-active", "50")))
                .hasMessageContaining("could not watch the load");
    }

    @Test
    void afterTheLoginHasExpiredDdlGetsThroughAndTheRunEndsOnTheMonitorsConnections() {
        Running run;
        Holding gate = Running.gate(sides.side2());
        try (gate) {
            run = Running.atGate(request, sides.side2());
            awaitMonitor();
            sides.both("ALTER ROLE " + role + " NOLOGIN");
            sides.side2().execute(DDL);
            run.awaitNotice("could not give way to DDL");
        }
        assertThat(run.outcome().status()).isEqualTo(Status.MATCH);
        assertThat(run.outcome().notes()).anyMatch(note -> note.contains("not permitted to log in"));
    }

    @Test
    void afterTheLoginHasExpiredWorkersTakeTurnsAndLeaveTheMonitorItsConnections() {
        for (int i = 0; i < 4; i++) {
            sides.both("CREATE TABLE m%d AS SELECT 1 AS id; GRANT SELECT ON m%1$d TO %s".formatted(i, role));
        }
        Running run;
        Holding gate = Running.gate(sides.side2());
        try (gate) {
            // The run's first connections are open by the time that it waits for this lock.
            Holding catalog = Holding.lock(sides.side1(), "pg_publication", "ACCESS EXCLUSIVE");
            try (catalog) {
                run = new Running(with(
                        request,
                        "--all",
                        "--jobs",
                        "4",
                        "--min-jobs",
                        "4",
                        "--method",
                        "blocks",
                        "--filter",
                        Running.GATED));
                awaitMonitor();
                sides.both("ALTER ROLE " + role + " NOLOGIN");
            }
            sides.side2().awaitTrue("SELECT true" + Running.AT_GATE);
            String since = sides.side2().value("SELECT now() + '1 s'");
            sides.side2()
                    .awaitTrue("SELECT bool_or(query_start > '%s') FROM pg_stat_activity WHERE usename = '%s'"
                            .formatted(since, role));
        }
        assertThat(run.outcome().errors()).isEmpty();
        assertThat(run.outcome().status()).isEqualTo(Status.MATCH);
        assertThat(run.notices).noneMatch(notice -> notice.contains("could not give way"));
    }

    private void awaitMonitor() {
        String looked = "SELECT count(*) = 2 FROM pg_stat_activity WHERE query <> '' AND usename = '" + role + "'";
        sides.side1().awaitTrue(looked);
        sides.side2().awaitTrue(looked);
    }
}
