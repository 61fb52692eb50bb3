package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.model.Status;
import io.pgcmp.repair.Written;
import org.junit.jupiter.api.Test;

/** Keys with more rows than are held, and values longer than one statement carries. */
class LargeKeysTest extends WithSides {
    @Test
    void manyCopiesOfARow() {
        pair.given(
                "CREATE TABLE t (a int, v text); INSERT INTO t SELECT i % 3, NULL FROM generate_series(1, 3000) i",
                """
                DELETE FROM t WHERE ctid IN (SELECT ctid FROM t WHERE a = 0 LIMIT 2);
                DELETE FROM t WHERE a = 1; INSERT INTO t VALUES (2, NULL), (2, NULL), (2, NULL);
                ALTER TABLE t ADD own int; UPDATE t SET own = (random() * 9)::int WHERE a = 2""");
        Repairing.Done done = pair.apply();
        assertThat(done.written()).isEqualTo(new Written(1002, 0, 3));
        assertThat(done.remaining().status()).isEqualTo(Status.MATCH);
        assertThat(sides.side2().value("SELECT string_agg(n::text, ' ') FROM (SELECT count(*) n FROM t GROUP BY a) c"))
                .isEqualTo("1000 1000 1000");
        assertThat(Repairing.total(pair.undo(done.file()).written())).isEqualTo(new Written(3, 0, 1002));
    }

    @Test
    void aKeyWithTooManyDifferingRowsIsLeft() {
        pair.given(
                "CREATE TABLE t (k int)",
                "INSERT INTO t SELECT 1 FROM generate_series(0, " + RepairOrder.MAX_ROWS_PER_KEY + ")");
        sides.side1().execute("INSERT INTO t VALUES (2)");
        Repairing.Done done = pair.apply();
        assertThat(done.written()).isEqualTo(new Written(1, 0, 0));
        assertThat(done.remaining().notes().toString()).contains("200001 rows not repaired: more than 200000 rows");
    }

    @Test
    void manyRowsUnderOneKeyValue() {
        pair.given(
                "CREATE TABLE t (k int, v text); INSERT INTO t SELECT i % 2, 'v' || i FROM generate_series(1, 3000) i",
                """
                UPDATE t SET v = NULL WHERE v = 'v2000'; DELETE FROM t WHERE v = 'v2';
                INSERT INTO t VALUES (1, ''), (1, 'v2999')""");
        assertThat(pair.roundTrip(pair.request("--table", "t", "--key", "k")).written())
                .isEqualTo(new Written(1, 1, 2));
    }

    @Test
    void aFilterSelectsAmongManyRowsUnderOneKeyValue() {
        pair.given(
                "CREATE TABLE t (k int, v int); INSERT INTO t SELECT 1, generate_series(1, 1000)",
                "DELETE FROM t WHERE v IN (500, 900)");
        assertThat(pair.apply("--table", "t", "--key", "k", "--filter", "v > 600")
                        .written())
                .isEqualTo(new Written(1, 0, 0));
        assertThat(sides.side2().value("SELECT v FROM t WHERE v IN (500, 900)")).isEqualTo("900");
    }

    /** Characters of three bytes lie across the ends of the pieces. */
    @Test
    void longValuesArriveWhole() {
        pair.given("""
                CREATE TABLE t (id int PRIMARY KEY, v text, b bytea);
                INSERT INTO t VALUES (1, repeat('€', 400000) || E'\\\\''\\n', repeat('x', 600000)::bytea),
                  (2, 'short', NULL), (3, NULL, ''), (4, repeat('y', 2 << 20), NULL)""", """
                DELETE FROM t WHERE id < 4; UPDATE t SET v = v || '€'; ALTER TABLE t ALTER v TYPE varchar""");
        assertThat(pair.roundTrip(pair.request()).written()).isEqualTo(new Written(3, 1, 0));
    }
}
