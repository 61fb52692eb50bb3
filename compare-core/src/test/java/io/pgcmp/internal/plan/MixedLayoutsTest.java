package io.pgcmp.internal.plan;

import static io.pgcmp.Comparing.compare;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.api.Test;

/** Tables of one name that do not hold the same rows on both sides. */
class MixedLayoutsTest {
    private static final String PARTITIONS = """
            CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);
            CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (50);
            CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (50) TO (100);""";

    @Test
    void seesTheRowsOfAPartitionThatSide1DroppedSinceTheLastRefresh() {
        try (Sides sides = Sides.create()) {
            sides.both(PARTITIONS + "INSERT INTO t VALUES (1), (51)");
            sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t");
            sides.subscribeWith("copy_data = false", "pub");
            sides.side1().execute("DROP TABLE t1");
            assertThat(compare(sides, "--publication", "pub").counts()).isEqualTo(new Counts(1, 2, 0, 0, 1, 0));
        }
    }

    @Test
    void namesAChildThatWasCreatedAfterItsParentWasPublished() {
        try (Sides sides = Sides.create()) {
            sides.both(
                    "CREATE TABLE t (id int); CREATE PUBLICATION pub FOR TABLE t; CREATE TABLE late () INHERITS (t)");
            assertThat(compare(sides, "--publication", "pub").notes())
                    .contains(
                            "these inheritance children are not published, so their rows are not compared: public.late");
        }
    }

    @Test
    void readsAllOfTable2ThoughAPartitionHasSide1sName() {
        try (Sides sides = Sides.create()) {
            sides.side1().execute("CREATE TABLE t1 (id int PRIMARY KEY); INSERT INTO t1 VALUES (1), (51)");
            sides.side2().execute(PARTITIONS + "INSERT INTO t VALUES (1), (2), (51)");
            assertThat(compare(sides, "--table", "t1", "--table2", "t").counts())
                    .isEqualTo(new Counts(2, 3, 0, 0, 1, 0));
        }
    }

    @Test
    void comparesAFilteredInheritanceTreeWithPartitionsAsOne() {
        try (Sides sides = Sides.create()) {
            assumeTrue(sides.side1().isTrue("SELECT current_setting('server_version_num')::int >= 150000"));
            sides.side1().execute("""
                    CREATE TABLE t (id int PRIMARY KEY);
                    CREATE TABLE t1 (PRIMARY KEY (id)) INHERITS (t); CREATE TABLE t2 (PRIMARY KEY (id)) INHERITS (t);
                    INSERT INTO t VALUES (1); INSERT INTO t1 VALUES (2); INSERT INTO t2 VALUES (60), (95);
                    CREATE PUBLICATION pub FOR TABLE t WHERE (id < 90)""");
            sides.side2().execute(PARTITIONS + "INSERT INTO t VALUES (1), (2), (60)");
            Comparing.Outcome alike = compare(sides, "--publication", "pub");
            assertThat(alike.status()).isEqualTo(Status.MATCH);
            assertThat(alike.counts()).isEqualTo(Counts.ofRows(3, 3));

            sides.side1().execute("ALTER PUBLICATION pub SET TABLE ONLY t WHERE (id < 90), t1, t2");
            Comparing.Outcome unlike = compare(sides, "--publication", "pub");
            assertThat(unlike.errors()).singleElement().asString().contains("cannot tell which rows");
            assertThat(unlike.differences()).isEmpty();
        }
    }
}
