package io.pgcmp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.internal.sql.SideSettings;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Side;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Repaired;
import io.pgcmp.repair.Written;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.core.BaseConnection;
import org.postgresql.ds.PGSimpleDataSource;

class DataSourceTest {
    private static final String SECRET = "s3cr3t";
    private static final Counts DRIFT = new Counts(3000, 2999, 1, 1, 0, 0);

    private final Sides sides = Sides.create();

    @TempDir
    Path folder;

    @BeforeEach
    void drift() {
        sides.both(
                "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT i, i FROM generate_series(1, 3000) i");
        sides.side2().execute("UPDATE t SET v = 'drift' WHERE id = 5; DELETE FROM t WHERE id = 6");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void comparesAndNamesTheSidesWithoutTheirPasswords() {
        Request request = Comparing.with(
                Request.of(plain(url(sides.side1())), plain(url(sides.side2()))),
                "--all",
                "--format",
                "jsonl",
                "--out",
                folder.resolve("diff").toString(),
                "--summary",
                folder.resolve("summary").toString(),
                "--html",
                folder.resolve("page").toString());
        try (Result result = Pgcmp.compareAndReport(request, Listener.NONE, OutputStream.nullOutputStream())) {
            assertThat(result.counts()).isEqualTo(DRIFT);
        }
        for (String file : List.of("diff", "summary", "page")) {
            assertThat(folder.resolve(file))
                    .content()
                    .contains(sides.side2().name())
                    .doesNotContain(SECRET);
        }
    }

    @Test
    void theLastOfADsnAndADataSourceHolds() {
        DataSource source = plain(url(sides.side1()));
        Request request = Comparing.request(sides, "--all").with(Side.TWO, source);
        assertThat(Comparing.compare(request).differences()).isEmpty();
        assertThat(Comparing.compare(request.with(Options.DSN2, sides.side2().dsn()))
                        .counts())
                .isEqualTo(DRIFT);
    }

    @Test
    void repairsAndUndoesThroughAPoolWhoseConnectionsGoBackAsTheyCame() throws SQLException {
        try (HikariDataSource pool = pool(sides.side2(), 3, "&autosave=always&socketTimeout=77&queryTimeout=66")) {
            pool.setAutoCommit(false);
            List<String> before = states(pool);
            Path journal = folder.resolve("journal");
            Request request =
                    Comparing.request(sides, "--all").with(Side.TWO, pool).with(RepairOptions.APPLY);
            try (Repaired repaired = Pgcmp.repair(
                    request.with(RepairOptions.JOURNAL, journal.toString()),
                    Listener.NONE,
                    OutputStream.nullOutputStream())) {
                assertThat(repaired.written()).containsValue(new Written(1, 1, 0));
            }
            assertThat(sides.side2().value("SELECT string_agg(v, ' ' ORDER BY id) FROM t WHERE id IN (5, 6)"))
                    .isEqualTo("5 6");
            assertThat(Pgcmp.undo(journal, Request.EMPTY.with(Side.TWO, pool).with(RepairOptions.APPLY), Listener.NONE)
                            .written())
                    .containsValue(new Written(0, 1, 1));
            assertThat(Comparing.compare(request).counts()).isEqualTo(DRIFT);
            awaitReturned(pool);

            // A connection that is in use when a run ends is aborted, and the pool makes a new one.
            assertThat(states(pool)).isEqualTo(before);
        }
    }

    @Test
    void poolsOfOneConnectionAreEnoughForManyJobs() {
        sides.both("CREATE TABLE u (LIKE t INCLUDING ALL); CREATE TABLE w (LIKE t INCLUDING ALL)");
        sides.side1().execute("INSERT INTO u TABLE t; INSERT INTO w TABLE t");
        try (HikariDataSource one = pool(sides.side1(), 1, "");
                HikariDataSource two = pool(sides.side2(), 1, "")) {
            Comparing.Outcome outcome = Comparing.compare(Comparing.with(
                    Request.of(one, two),
                    "--all",
                    "--jobs",
                    "4",
                    "--method",
                    "blocks",
                    "--rows",
                    "500",
                    "--max-active",
                    "1000"));
            assertThat(outcome.errors()).isEmpty();
            assertThat(outcome.counts()).isEqualTo(new Counts(9000, 2999, 1, 6001, 0, 0));
            awaitReturned(one);
            awaitReturned(two);
        }
    }

    @Test
    void poolsOfOneConnectionAreEnoughToRepairASubscriberAndUndo() {
        sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribeWith("copy_data = false", "pub");
        try (HikariDataSource one = pool(sides.side1(), 1, "");
                HikariDataSource two = pool(sides.side2(), 1, "")) {
            Path journal = folder.resolve("journal");
            Request request = Comparing.with(Request.of(one, two), "--subscription", "sub", "--jobs", "4")
                    .with(RepairOptions.APPLY)
                    .with(RepairOptions.JOURNAL, journal.toString());
            try (Repaired repaired = Pgcmp.repair(request, Listener.NONE, OutputStream.nullOutputStream())) {
                assertThat(repaired.written()).containsValue(new Written(1, 1, 0));
            }
            assertThat(Pgcmp.undo(journal, request, Listener.NONE).written()).containsValue(new Written(0, 1, 1));
            awaitReturned(one);
            awaitReturned(two);
        }
    }

    @Test
    void aPoolThatStaysEmptyIsAnError() throws SQLException {
        try (HikariDataSource pool = pool(sides.side2(), 1, "");
                Connection taken = pool.getConnection()) {
            Request request = Request.EMPTY.with(Side.TWO, pool).with(Options.NET_TIMEOUT, "1ms");
            assertThatThrownBy(SideSettings.connections(request, Side.TWO)::open)
                    .hasMessage("could not connect to side 2: its DataSource gave no connection within 1 ms");
            assertThat(taken.isValid(0)).isTrue();
        }
    }

    @Test
    void anAbortedConnectionIsNotLentAgain() throws Exception {
        try (HikariDataSource pool = pool(sides.side2(), 2, "");
                Connection locker = sides.side2().connect();
                Statement statement = locker.createStatement()) {
            List<String> before = states(pool);
            statement.execute("BEGIN; LOCK t");
            FutureTask<Throwable> run = new FutureTask<>(() -> catchThrowable(
                    () -> Comparing.compare(Comparing.request(sides, "--all").with(Side.TWO, pool))));
            Thread caller = new Thread(run);
            caller.start();
            sides.side2().awaitTrue("SELECT count(*) > 0 FROM pg_locks WHERE relation = 't'::regclass AND NOT granted");
            caller.interrupt();
            assertThat(run.get()).isInstanceOf(PgcmpException.class).hasMessage("interrupted");
            awaitReturned(pool);
            assertThat(states(pool)).isEqualTo(before);
        }
    }

    @Test
    void aCallersTransactionIsNeitherCommittedNorRolledBack() throws SQLException {
        try (Connection own = sides.side2().connect();
                Statement statement = own.createStatement()) {
            own.setAutoCommit(false);
            statement.execute("DELETE FROM t");
            Connection shared = (Connection) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Connection.class},
                    (proxy, method, arguments) ->
                            method.getName().equals("close") ? null : method.invoke(own, arguments));
            assertThat(failure(source(() -> shared))).contains("its DataSource gave a connection that is in use");
            assertThat(sides.side2().value("SELECT count(*) FROM t")).isEqualTo("2999");
            own.commit();
            assertThat(sides.side2().value("SELECT count(*) FROM t")).isEqualTo("0");
        }
    }

    @Test
    void aDataSourceMustKeepToOneDatabase() throws SQLException {
        AtomicInteger calls = new AtomicInteger();
        DataSource routing = source(() -> (calls.getAndIncrement() == 0 ? sides.side1() : sides.side2()).connect());
        ConnectionFactory connections = SideSettings.connections(Request.EMPTY.with(Side.TWO, routing), Side.TWO);
        connections.open().close();
        assertThatThrownBy(connections::open).hasMessageContaining("its DataSource leads to both ");
    }

    @Test
    void anotherEnginesConnectionIsRefusedAndClosed() {
        AtomicBoolean closed = new AtomicBoolean();
        Connection foreign = (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    closed.compareAndSet(false, method.getName().equals("close"));
                    return false;
                });
        assertThat(failure(source(() -> foreign)))
                .contains(
                        "could not connect to side 2: its DataSource does not give connections of PostgreSQL's JDBC driver");
        Await.until("the connection is closed", closed::get);
    }

    @Test
    void noFailureRepeatsAPasswordFromTheUrl() {
        String url = url(sides.side2());
        assertThat(failure(plain(url.replace("user=postgres", "user=nobody"))))
                .contains("\"nobody\"")
                .doesNotContain(SECRET);
        assertThat(failure(plain(url.replace("&", ";"))))
                .contains("the server refused the login")
                .doesNotContain(SECRET);
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl("jdbc:nosuchdriver://postgres:" + SECRET + "@localhost/shop");
            assertThat(failure(pool)).contains("its DataSource failed").doesNotContain(SECRET);
        }
    }

    /** The stack trace, with every cause, of a comparison that fails. */
    private String failure(DataSource side2) {
        StringWriter trace = new StringWriter();
        catchThrowable(() -> Comparing.compare(Comparing.request(sides, "--all").with(Side.TWO, side2)))
                .printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }

    /** The driver's modes and the server's settings, for each connection of a pool. */
    private static List<String> states(HikariDataSource pool) throws SQLException {
        List<Connection> all = new ArrayList<>();
        List<String> states = new ArrayList<>();
        while (all.size() < pool.getMaximumPoolSize()) {
            all.add(pool.getConnection());
        }
        for (Connection each : all) {
            BaseConnection driver = each.unwrap(BaseConnection.class);
            String modes = List.of(
                            driver.getTransactionState(),
                            driver.getAutoCommit(),
                            driver.getNetworkTimeout(),
                            driver.getQueryTimeout(),
                            driver.getPreferQueryMode(),
                            driver.getAutosave())
                    .toString();
            try (each;
                    Statement statement = each.createStatement();
                    ResultSet settings = statement.executeQuery(
                            "SELECT string_agg(name || setting, ' ' ORDER BY name) FROM pg_settings")) {
                settings.next();
                states.add(modes + settings.getString(1));
            }
        }
        return states;
    }

    private static void awaitReturned(HikariDataSource pool) {
        Await.until("the connections are back", () -> pool.getHikariPoolMXBean().getActiveConnections() == 0);
    }

    private static String url(Database database) {
        return "jdbc:" + database.dsn().replace("postgres@", "") + "?user=postgres&password=" + SECRET;
    }

    private static DataSource plain(String url) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(url);
        return source;
    }

    /** Its borrowers wait for ever. */
    private static HikariDataSource pool(Database database, int size, String parameters) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url(database) + parameters);
        pool.setMaximumPoolSize(size);
        pool.setConnectionTimeout(0);
        return pool;
    }

    private static DataSource source(Callable<Connection> connections) {
        return (DataSource) Proxy.newProxyInstance(
                DataSourceTest.class.getClassLoader(),
                new Class<?>[] {DataSource.class},
                (proxy, method, arguments) -> connections.call());
    }
}
