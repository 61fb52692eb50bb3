package io.pgcmp.internal.plan;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("versions")
class PartitionUnionTest {
    /** Rows in and around the partitions' bounds. The texts look like the conditions themselves. */
    private static final String TABLES = """
            CREATE TYPE "Mood" AS ENUM ('m0', 'm1', 'm2', 'm3', 'm4', 'm5', 'm6', 'm7', 'm8', 'm9');
            CREATE FUNCTION tricky(i int) RETURNS text RETURNS NULL ON NULL INPUT LANGUAGE sql
              AS $$SELECT (i + 200) || $t$'::text) AND (s < 'x")) OR ((s = 1$t$ $$;
            CREATE TABLE plain AS
              SELECT a, a::int8 AS "b) OR ('", a * 0.5 AS n, date '2020-01-01' + a AS d, tricky(a) AS s, tricky(a)::varchar(80) AS v,
                     ('m' || abs(a) % 10)::"Mood" AS e, b
              FROM (SELECT generate_series(-60, 60) UNION ALL SELECT NULL) a(a), (VALUES (0), (1), (2), (3), (NULL)) b(b)""";

    /**
     * Each layout has a partition for each {@code i} from -10 to 9. Partitions of the second level, if it has a key, are
     * for each {@code j} from 0 to 2. The last figure is how many comparisons the union of all of them may have.
     */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            RANGE (a)           | FROM (i * 5) TO (i * 5 + 5)                   |           |                     | false | 2
            RANGE (a)           | FROM (i * 5) TO (i * 5 + 5)                   |           |                     | true  | 4
            RANGE (a)           | FROM (i * 5) TO (i * 5 + 4)                   |           |                     | true  | 80
            RANGE ("b) OR ('")  | FROM (i * 5) TO (i * 5 + 5)                   |           |                     | true  | 4
            RANGE (n)           | FROM (i * 1.5) TO (i * 1.5 + 1.5)             |           |                     | true  | 4
            RANGE (d)           | FROM (date '2020-01-01' + i) TO (date '2020-01-02' + i) | |                     | true  | 4
            RANGE (s)           | FROM (tricky(i)) TO (tricky(i + 1))           |           |                     | true  | 4
            RANGE (v)           | FROM (tricky(i)) TO (tricky(i + 1))           |           |                     | true  | 4
            RANGE ((a + b))     | FROM (i * 5) TO (i * 5 + 5)                   |           |                     | true  | 4
            RANGE (a, b)        | FROM (i * 5, 1) TO (i * 5 + 5, 1)             |           |                     | true  | 240
            RANGE (a, b)        | FROM (i, MINVALUE) TO (i + 1, MINVALUE)       |           |                     | true  | 4
            LIST (a)            | IN (i)                                        |           |                     | true  | 2
            LIST (a)            | IN (i * 3, i * 3 + 1)                         |           |                     | false | 1
            LIST (a)            | IN (nullif(i, 0), i + 30)                     |           |                     | false | 2
            LIST (s)            | IN (tricky(i))                                |           |                     | false | 1
            LIST (v)            | IN (tricky(i))                                |           |                     | false | 1
            RANGE (a)           | FROM (i * 5) TO (i * 5 + 5)                   | LIST (b)  | IN (j)              | true  | 5
            RANGE (a)           | FROM (i * 5) TO (i * 5 + 5)                   | LIST (e)  | IN (concat('m', j)::"Mood") | false | 3
            LIST (a)            | IN (i)                                        | RANGE (b) | FROM (j) TO (j + 1) | true  | 4
            RANGE (a)           | FROM (i * 5) TO (i * 5 + 5)                   | RANGE (a) | FROM (i * 5 + j) TO (i * 5 + j + 1) | false | 80
            """)
    void selectsTheSameRowsWithFewerComparisons(
            String key, String bound, String innerKey, String innerBound, boolean withDefault, int comparisons) {
        try (Database database = Server.shared(1).createDatabase()) {
            StringBuilder script =
                    new StringBuilder(TABLES + "; CREATE TABLE t (LIKE plain) PARTITION BY " + key + ";");
            for (int i = -10; i < 10; i++) {
                String parent = "t" + (i + 10);
                script.append(partition(parent, "t", bound, i, 0));
                script.append(innerKey == null ? ";" : " PARTITION BY " + innerKey + ";");
                for (int j = 0; innerKey != null && j < 3; j++) {
                    script.append(partition(parent + "_" + j, parent, innerBound, i, j) + ";");
                }
            }
            database.execute(script + (withDefault ? "CREATE TABLE rest PARTITION OF t DEFAULT" : ""));
            List<String> conditions = new ArrayList<>();
            database.rows("SELECT pg_get_partition_constraintdef(relid) FROM pg_partition_tree('t') WHERE isleaf")
                    .forEach(row -> conditions.add("(" + requireNonNull(row.get(0)) + ")"));

            String all = PartitionUnion.of(conditions).replaceAll("'[^']*'|\"[^\"]*\"", "");
            assertThat(all.split(" ([<>]=?|=|IN) ").length - 1).as(all).isLessThanOrEqualTo(comparisons);

            Random random = new Random(1);
            for (int size = 0; size <= conditions.size(); size++) {
                Collections.shuffle(conditions, random);
                List<String> some = conditions.subList(0, size);
                String union = PartitionUnion.of(some);
                String each = some.isEmpty() ? "false" : String.join(" OR ", some);
                assertThat(database.value(
                                "SELECT count(*) FROM plain WHERE " + union + " IS DISTINCT FROM (" + each + ")"))
                        .as(union)
                        .isEqualTo("0");
            }
        }
    }

    private static String partition(String name, String parent, String bound, int i, int j) {
        return "CREATE TABLE " + name + " PARTITION OF " + parent + " FOR VALUES "
                + bound.replaceAll("\\bi\\b", "(" + i + ")").replaceAll("\\bj\\b", "" + j);
    }
}
