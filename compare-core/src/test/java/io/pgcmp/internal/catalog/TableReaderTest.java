package io.pgcmp.internal.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TableReaderTest {
    @Test
    @Tag("versions")
    void aTableWithoutChildrenReadsNothingOfOtherTablesPartitions() {
        try (Sides sides = Sides.create()) {
            Database database = sides.side1();
            database.execute("""
                    CREATE TABLE plain (id int);
                    CREATE TABLE root (id int) PARTITION BY LIST (id);
                    CREATE TABLE branch PARTITION OF root DEFAULT PARTITION BY LIST (id);
                    CREATE TABLE leaf PARTITION OF branch DEFAULT""");

            assertThat(database.value("SELECT ARRAY" + tree("root") + "::regclass[]::text"))
                    .isEqualTo("{root,branch,leaf}");
            assertThat(database.value("SELECT ARRAY" + tree("plain") + "::regclass[]::text"))
                    .isEqualTo("{plain}");
            assertThat(database.rows("EXPLAIN ANALYZE " + tree("plain")))
                    .map(Object::toString)
                    .filteredOn(line -> line.contains(" on pg_inherits"))
                    .isNotEmpty()
                    .allMatch(line -> line.contains("never executed"));
        }
    }

    private static String tree(String table) {
        return TableReader.TREE.formatted("'" + table + "'::regclass");
    }
}
