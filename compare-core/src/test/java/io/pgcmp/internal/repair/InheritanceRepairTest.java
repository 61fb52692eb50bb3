package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.repair.Written;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Repairs that name an inheritance parent. */
class InheritanceRepairTest extends WithSides {
    private static final String TREE = """
            CREATE TABLE t (id int %s, v text); CREATE TABLE child () INHERITS (t);
            CREATE TABLE grandchild (PRIMARY KEY (id)) INHERITS (child); CREATE TABLE wide (own int) INHERITS (t);
            INSERT INTO t VALUES (1, 'a'), (2, 'a'); INSERT INTO child VALUES (11, 'a'), (12, 'a');
            INSERT INTO grandchild VALUES (21, 'a'), (22, 'a'); INSERT INTO wide VALUES (31, 'a', 7), (32, 'a', 8)""";

    @ParameterizedTest
    @ValueSource(strings = {"PRIMARY KEY", ""})
    void eachRowIsMendedAndRestoredInItsOwnTable(String key) {
        pair.given(TREE.formatted(key), """
                DELETE FROM t WHERE id IN (1, 11, 21); UPDATE t SET v = 'drift' WHERE id IN (2, 12, 22);
                INSERT INTO wide VALUES (39, 'extra', 9)""");
        pair.mends("--table", "t");
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
    }

    @Test
    void rowsPublishedViaTheirRootAreRepairedInTheParent() {
        sides.side1().execute("""
                CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
                CREATE TABLE t1 PARTITION OF t DEFAULT; INSERT INTO t VALUES (1, 'a'), (2, 'a');
                CREATE PUBLICATION p FOR TABLE t WITH (publish_via_partition_root)""");
        sides.side2().execute("CREATE TABLE t (id int PRIMARY KEY, v text); CREATE TABLE t1 () INHERITS (t)");
        sides.subscribe("p");
        sides.side2().execute("DELETE FROM t WHERE id = 1; UPDATE t SET v = 'drift'");
        assertThat(pair.apply("--table", "t").written()).isEqualTo(new Written(1, 1, 0));
        assertThat(pair.side2()).containsExactly("t (1,a)", "t (2,a)");
    }

    /** So much of so large a table differs that the comparison could read hashes in place of values. */
    @Test
    void aRowThatStaysInALargeRepairIsListedWithItsValues() {
        pair.given(
                TREE.formatted("PRIMARY KEY")
                        + "; INSERT INTO t SELECT i, repeat('a', 200) FROM generate_series(100, 3100) i; ANALYZE",
                """
                UPDATE t SET v = 'b' || v WHERE id >= 100;
                CREATE TABLE local () INHERITS (t); INSERT INTO local VALUES (41, 'own')""");
        Repairing.Done done = pair.apply("--table", "t", "--key", "id");
        assertThat(done.remaining().differences()).singleElement().asString().contains("own");
    }

    @Test
    void aRowWithNoSurePlaceStays() {
        pair.given(TREE.formatted("PRIMARY KEY"), """
                DELETE FROM t WHERE id IN (11, 31); INSERT INTO t VALUES (11, 'moved');
                CREATE TABLE local () INHERITS (t); INSERT INTO local VALUES (41, 'own');
                UPDATE t SET v = 'drift' WHERE id = 32""");
        Repairing.Done done = pair.roundTrip(pair.request("--table", "t"));

        assertThat(done.written()).isEqualTo(new Written(0, 1, 0));
        assertThat(done.remaining().notes().toString())
                .contains("2 rows not repaired: the rows under its key", "1 row not repaired: the row belongs in");
        assertThat(pair.side2()).contains("t (11,moved)", "local (41,own)", "wide (32,a,8)");
    }
}
