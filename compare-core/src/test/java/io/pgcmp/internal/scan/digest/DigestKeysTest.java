package io.pgcmp.internal.scan.digest;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The digest with keys and indexes that are out of the ordinary. */
@Tag("versions")
class DigestKeysTest {
    private static final String READY = "UPDATE pg_index SET indisready = %s WHERE indrelid = 't'::regclass";

    /** Both sides hold two rows twice. Side 2 then changes all four, or loses one pair and a third row. */
    @ParameterizedTest
    @CsvSource({"n, 0", "n, 4", "md5(n::text)::uuid, 0", "md5(n::text)::uuid, 4"})
    void equalRowsInACorruptUniqueIndexDoNotCancelOut(String key, int changed) {
        try (Sides sides = Sides.create()) {
            String rows = "SELECT " + key + " AS id, n, 'a'::text AS v FROM generate_series(%d, %d) n";
            sides.both("CREATE TABLE t AS " + rows.formatted(1, 20_000) + "; ALTER TABLE t ADD PRIMARY KEY (id)");
            sides.both(READY.formatted(false));
            sides.both("INSERT INTO t " + rows.formatted(1, 2));
            sides.side2()
                    .execute(changed > 0 ? "UPDATE t SET v = 'b' WHERE n <= 2" : "DELETE FROM t WHERE n IN (2, 3)");
            sides.both(READY.formatted(true));
            sides.both("VACUUM ANALYZE t");
            assertThat(compare(sides, "--table", "t").counts())
                    .isEqualTo(
                            changed > 0
                                    ? new Counts(20_002, 20_002, changed, 0, 0, 0)
                                    : new Counts(20_002, 19_999, 0, 3, 0, 0));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"n * 1024", "n << 22 | 4096"})
    void turnsToBlocksThoughAllKeysEndInTheSameBits(String key) {
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t AS SELECT " + key + " AS id, 0 AS v FROM generate_series(1::int8, 50000) n;"
                    + " ALTER TABLE t ADD PRIMARY KEY (id); ANALYZE t");
            sides.side2().execute("UPDATE t SET v = 1");
            assertThat(compare(sides, "--table", "t").tables().get(0).method()).isEqualTo(Method.BLOCKS);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "-n; id DESC",
                "md5(n::text)::uuid; id DESC NULLS LAST",
                "md5(n::text); id text_pattern_ops",
                "md5(n::text)::uuid; n, id DESC"
            })
    void readsTheHeapOnceWhateverTheOrderOfTheIndex(String key, String index) {
        try (Sides sides = Sides.create()) {
            assumeHints(sides);
            sides.both("""
                    CREATE TABLE t WITH (autovacuum_enabled = off) AS
                    SELECT %s AS id, n, repeat('x', 1000) AS v FROM generate_series(1::int8, 5000) n;
                    ALTER TABLE t ALTER id SET NOT NULL, ALTER n SET NOT NULL;
                    CREATE UNIQUE INDEX ON t (%s)""".formatted(key, index));
            sides.side2().execute("UPDATE t SET v = 'y' WHERE n = 7");
            assertThat(passes(sides, new Counts(5000, 5000, 1, 0, 0, 0))).isLessThan(1.1);
        }
    }

    /** The two keys that differ share a bucket, all of whose rows are then fetched. */
    @Test
    void fetchesARowFromItsOwnPartitionOnly() {
        try (Sides sides = Sides.create()) {
            assumeHints(sides);
            sides.both("CREATE TABLE t (id int8 PRIMARY KEY, n int8, v text) PARTITION BY HASH (id)");
            for (int i = 0; i < 16; i++) {
                sides.both("CREATE TABLE t%d PARTITION OF t FOR VALUES WITH (MODULUS 16, REMAINDER %1$d)".formatted(i)
                        + " WITH (autovacuum_enabled = off)");
            }
            sides.both(
                    "INSERT INTO t SELECT n * 314159265358979, n, repeat('x', 1000) FROM generate_series(1::int8, 20000) n");
            sides.side2().execute("UPDATE t SET v = 'y' WHERE n IN (7, 7 + 251 * 50)");
            // One seed in some thousands makes the two keys look like one.
            Counts counts = new Counts(20_000, 20_000, 2, 0, 0, 0);
            assertThat(Math.min(passes(sides, counts), passes(sides, counts))).isLessThan(1.1);
        }
    }

    /** A server tests the cheap half of the filter first. The keys that differ share a bucket with rows that fail the other. */
    @Test
    void aRowThatTheFilterLeavesOutCannotMakeItFail() {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE TABLE t (id int PRIMARY KEY, kind text, v text, pad text DEFAULT repeat('x', 1000));
                    INSERT INTO t SELECT n, 'number', n FROM generate_series(2, 5000, 2) n;
                    INSERT INTO t SELECT n, 'text', 'x' FROM generate_series(1, 5000, 2) n""");
            sides.side2().execute("UPDATE t SET v = '7' WHERE id IN (2, 504, 1006, 1508)");
            sides.both("VACUUM ANALYZE t");
            assertThat(compare(sides, "--table", "t", "--filter", "v::int > 0 AND kind = 'number'")
                            .counts())
                    .isEqualTo(new Counts(2500, 2500, 4, 0, 0, 0));
        }
    }

    private static void assumeHints(Sides sides) {
        String recent = "SELECT current_setting('server_version_num')::int >= 140000";
        assumeTrue(sides.side1().value(recent).equals("t")
                && sides.side2().value(recent).equals("t"));
    }

    /** How often a comparison visits each page of side 1's heap. */
    private static double passes(Sides sides, Counts expected) {
        sides.both("VACUUM (ANALYZE, INDEX_CLEANUP ON) t");
        return Double.parseDouble(TableStatistics.ofComparison(sides, expected, "sum(seq_tup_read) > 0", """
                SELECT sum(heap_blks_read + heap_blks_hit) / sum(pg_relation_size(relid) / 8192)
                FROM pg_statio_user_tables"""));
    }
}
