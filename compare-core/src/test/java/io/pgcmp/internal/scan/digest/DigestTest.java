package io.pgcmp.internal.scan.digest;

import static io.pgcmp.Comparing.compare;
import static io.pgcmp.Comparing.request;
import static io.pgcmp.Comparing.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Proxy;
import io.pgcmp.testdata.Sides;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the digest costs the servers and the network, by count. */
class DigestTest {
    private static final String DRIFT = "UPDATE t SET v = 'x' WHERE n BETWEEN 1 AND 12; DELETE FROM t WHERE n = 90000";

    private static void load(Sides sides, String key) {
        sides.both("CREATE TABLE t WITH (autovacuum_enabled = off) AS SELECT " + key
                + " AS id, n, repeat(md5(n::text), 8) AS v"
                + " FROM generate_series(1::int8, 120000) n; ALTER TABLE t ADD PRIMARY KEY (id); ANALYZE t");
        sides.side2().execute(DRIFT);
    }

    /** Small or close integer keys follow from the hints. The table has not been vacuumed, so the others take the second pass. */
    @ParameterizedTest
    @ValueSource(strings = {"n", "n * 1000", "-n", "n << 40", "md5(n::text)::uuid"})
    void findsFewDifferencesWithLittleTraffic(String key) {
        try (Sides sides = Sides.create();
                Proxy proxy = Proxy.start(sides.side1().server())) {
            load(sides, key);
            Comparing.Outcome outcome =
                    compare(with(request(sides, "--table", "t"), "--dsn1", proxy.dsn(sides.side1())));
            assertThat(outcome.counts()).isEqualTo(new Counts(120_000, 119_999, 12, 1, 0, 0));
            assertThat(outcome.tables().get(0).method()).isEqualTo(Method.DIGEST);
            assertThat(proxy.bytes()).isLessThan(250_000);
        }
    }

    /** The hints explain the buckets in which one row differs, and the second pass finds the rest. */
    @Test
    void reportsEachOfThousandsOfDifferencesOnce() {
        try (Sides sides = Sides.create()) {
            load(sides, "n");
            sides.side2()
                    .execute("DELETE FROM t WHERE n IN (SELECT 100 + i * i / 100 + i FROM generate_series(1, 2000) i)");
            assertThat(compare(sides, "--table", "t", "--method", "digest").counts())
                    .isEqualTo(new Counts(120_000, 117_999, 12, 2001, 0, 0));
        }
    }

    @Test
    void findsTheRowsOfALargeTableWithoutAKey() {
        try (Sides sides = Sides.create()) {
            load(sides, "n");
            sides.both("ALTER TABLE t DROP CONSTRAINT t_pkey; INSERT INTO t SELECT * FROM t WHERE n = 500");
            sides.side2().execute("INSERT INTO t SELECT * FROM t WHERE n = 500");
            assertThat(compare(sides, "--table", "t").counts()).isEqualTo(new Counts(120_001, 120_002, 0, 13, 14, 0));
        }
    }

    /** As integers, keys 4096 and 8189 share a bucket. They differ in so many bits that neither fits its hint alone. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "n AS id; id",
                "n * 1000003 << 20 AS id; id",
                "md5(n::text)::uuid AS id; id",
                "'customer-' || n AS id; id",
                "n % 7 AS tenant, (n / 7)::text AS id; id, tenant"
            })
    void readsTheHeapOnceForAHundredDifferences(String keyColumns, String key) {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE UNLOGGED TABLE t WITH (autovacuum_enabled = off, fillfactor = 50) AS
                    SELECT %s, n, repeat('x', 1000) AS v FROM generate_series(1::int8, 15000) n;
                    ALTER TABLE t ADD PRIMARY KEY (%s)""".formatted(keyColumns, key));
            sides.side2()
                    .execute("UPDATE t SET v = 'y' WHERE n IN (SELECT i * i FROM generate_series(1, 80) i);"
                            + " DELETE FROM t WHERE n IN (SELECT 7900 + i * i FROM generate_series(1, 20) i)");
            sides.both("VACUUM (ANALYZE, INDEX_CLEANUP ON) t");
            LongSupplier rowsRead = () -> Long.parseLong(
                    counted(sides, new Counts(15_000, 14_980, 80, 20, 0, 0), "seq_tup_read + idx_tup_fetch"));
            // Under one seed in some thousands, the hint of a shared bucket passes for that of a single row.
            long first = rowsRead.getAsLong();
            assertThat(first < 30_000 ? first : rowsRead.getAsLong()).isBetween(15_000L, 16_500L);
        }
    }

    @ParameterizedTest
    @CsvSource({"4GB, 1", "64kB, 2"})
    void searchesTheIndexOnlyIfThePagesWrittenSinceAVacuumFitIntoTheCache(String cache, int passes) {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE UNLOGGED TABLE t WITH (autovacuum_enabled = off, fillfactor = 50) AS
                    SELECT md5(n::text)::uuid AS id, n, repeat('x', 1000) AS v FROM generate_series(1, 15000) n;
                    ALTER TABLE t ADD PRIMARY KEY (id)""");
            sides.both("VACUUM ANALYZE t");
            sides.both("UPDATE t SET v = v WHERE n <= 600");
            sides.side2().execute("UPDATE t SET v = 'y' WHERE n = 9000");
            Database side1 = sides.side1();
            side1.execute("ALTER DATABASE " + side1.name() + " SET effective_cache_size = '" + cache + "'");
            assertThat(counted(sides, new Counts(15_000, 15_000, 1, 0, 0, 0), "seq_tup_read / 15000"))
                    .isEqualTo(Integer.toString(passes));
        }
    }

    /** Two of the differing keys share a bucket. */
    @ParameterizedTest
    @ValueSource(strings = {"n", "n - (1::int8 << 50)"})
    void readsTheHeapOnceForCloseIntegerKeysWithoutAVacuum(String key) {
        try (Sides sides = Sides.create()) {
            load(sides, key);
            sides.side2().execute("UPDATE t SET v = 'x' WHERE n = 1 + 4093");
            assertThat(counted(sides, new Counts(120_000, 119_999, 13, 1, 0, 0), "seq_tup_read"))
                    .isEqualTo("120000");
        }
    }

    /** Compares, and returns an expression over what side 1's statistics have counted for just that. */
    private static String counted(Sides sides, Counts expected, String expression) {
        return TableStatistics.ofComparison(
                sides, expected, "idx_scan > 0", "SELECT " + expression + " FROM pg_stat_user_tables");
    }
}
