package io.pgcmp.bench;

import io.pgcmp.model.Counts;
import io.pgcmp.testdata.DataSet;
import io.pgcmp.testdata.Database;
import java.util.Locale;

/**
 * What the two sides hold: table {@code t}, with differences planted on side 2, and any number of equal copies.
 *
 * @param differences how many are planted, or {@link #EMPTY}
 * @param tables how many there are, {@code t} included
 */
record Workload(DataSet set, Layout layout, long differences, int tables) {
    /** Side 2 has no rows. */
    static final long EMPTY = -1;

    enum Layout {
        PLAIN,
        KEYLESS,
        PARTITIONED
    }

    /** One plain table with ten differences. */
    static Workload of(DataSet set) {
        return new Workload(set, Layout.PLAIN, 10, 1);
    }

    Workload differing(long count) {
        return new Workload(set, layout, count, tables);
    }

    Workload as(Layout other) {
        return new Workload(set, other, differences, tables);
    }

    Workload times(int count) {
        return new Workload(set, layout, differences, count);
    }

    String title() {
        String each = set.shape().name().toLowerCase(Locale.ROOT) + ", " + Report.count(set.rows()) + " rows";
        return tables == 1 ? each : Report.count(tables) + " tables, each " + each;
    }

    /** The right answer, worked out from how {@link DataSet#plant} deals out differences. */
    Counts answer() {
        long rows = set.rows() * tables;
        if (differences == EMPTY) {
            return new Counts(rows, rows - set.rows(), 0, set.rows(), 0, 0);
        }
        long missing = (differences + 8) / 10;
        long extra = (differences + 7) / 10;
        long changed = differences - missing - extra;
        return layout == Layout.KEYLESS
                ? new Counts(rows, rows - missing + extra, 0, missing + changed, extra + changed, 0)
                : new Counts(rows, rows - missing + extra, changed, missing, extra, 0);
    }

    /** The name of a database that holds this. The checksum tells data of an older definition from today's. */
    String databaseName() {
        return "%s_%s_%s_%dx%d_%s_%x"
                .formatted(
                        set.shape(),
                        set.key(),
                        layout,
                        tables,
                        set.rows(),
                        differences == EMPTY ? "empty" : differences,
                        set.query().hashCode() & 0xffff)
                .toLowerCase(Locale.ROOT);
    }

    /** The index comes last, so that planting many differences is quick and leaves nothing bloated. */
    void load(Database database) {
        boolean partitioned = layout == Layout.PARTITIONED;
        database.execute("CREATE TEMP TABLE model AS %s WITH NO DATA; CREATE TABLE t (LIKE model) %s"
                .formatted(set.query(), partitioned ? "PARTITION BY HASH (id)" : ""));
        for (int part = 0; partitioned && part < 16; part++) {
            database.execute("CREATE TABLE part%1$d PARTITION OF t FOR VALUES WITH (MODULUS 16, REMAINDER %1$d)"
                    .formatted(part));
        }
        if (differences != EMPTY) {
            database.execute("SET work_mem = '512MB'; INSERT INTO t " + set.query());
        }
        String key = layout == Layout.KEYLESS
                ? "REPLICA IDENTITY FULL"
                : "ADD PRIMARY KEY (" + set.key().names() + ")";
        database.execute("""
                DO $$ BEGIN FOR i IN 2..%d LOOP
                  EXECUTE format('CREATE TABLE t%%1$s AS TABLE t; ALTER TABLE t%%1$s %s', i);
                  COMMIT;
                END LOOP; END $$""".formatted(tables, key));
        if (differences > 0) {
            set.plant(database, differences);
        }
        if (differences > set.rows() / 100) {
            database.execute("VACUUM FULL t");
        }
        database.execute("SET maintenance_work_mem = '512MB'; ALTER TABLE t " + key + "; VACUUM (FREEZE, ANALYZE)");
    }
}
