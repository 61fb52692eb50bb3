package io.pgcmp.testdata;

/** A generated table. Its rows are the same on every server, and lie in an order that has nothing to do with the key. */
public record DataSet(String table, Shape shape, Key key, long rows) {
    /** A table named {@code t} with a bigint key. */
    public static DataSet of(Shape shape, long rows) {
        return new DataSet("t", shape, Key.BIGINT, rows);
    }

    public DataSet withKey(Key other) {
        return new DataSet(table, shape, other, rows);
    }

    public DataSet named(String other) {
        return new DataSet(other, shape, key, rows);
    }

    /** The query that yields the rows, to fill a table of another kind: keyless, say, or partitioned. */
    public String query() {
        return rowsOf("SELECT n FROM generate_series(1::bigint, " + rows + ") n ORDER BY hashint8extended(n, 42), n");
    }

    /** Creates and fills the table, and leaves it vacuumed and analyzed. */
    public void load(Database database) {
        database.execute("""
                SET work_mem = '256MB';
                SET maintenance_work_mem = '256MB';
                CREATE TABLE %1$s AS %2$s;
                ALTER TABLE %1$s ADD PRIMARY KEY (%3$s);
                VACUUM (FREEZE, ANALYZE) %1$s;
                """.formatted(table, query(), key.names));
    }

    public void load(Sides sides) {
        load(sides.side1());
        load(sides.side2());
    }

    /**
     * Plants differences in a freshly loaded table, spread evenly over its rows. Of every ten, eight are changed rows,
     * one is a missing row and one an extra row.
     */
    public Drift plant(Database database, long differences) {
        if (differences < 0 || differences > rows) {
            throw new IllegalArgumentException("cannot plant " + differences + " differences in " + rows + " rows");
        }
        String spots = "SELECT (2 * k + 1) * %d / %d + 1 AS n FROM generate_series(0::bigint, %d) k WHERE k %% 10 "
                .formatted(rows, 2 * Math.max(differences, 1), differences - 1);
        Drift drift = new Drift(
                count(database, "UPDATE " + table + " SET " + shape.change + at(spots + "NOT IN (1, 2)")),
                count(database, "DELETE FROM " + table + at(spots + "= 1")),
                count(
                        database,
                        "INSERT INTO " + table + " "
                                + rowsOf("SELECT n + " + rows + " AS n FROM (" + spots + "= 2) spots")));
        database.execute("VACUUM (FREEZE, ANALYZE) " + table);
        return drift;
    }

    /** The same for a share of the rows, from 0 to 1. */
    public Drift plantFraction(Database database, double fraction) {
        return plant(database, Math.round(rows * fraction));
    }

    private String rowsOf(String numbers) {
        return "SELECT " + key.columns + ", " + shape.columns + " FROM (" + numbers + ") numbers";
    }

    private String at(String numbers) {
        return " WHERE (" + key.names + ") IN (SELECT " + key.columns + " FROM (" + numbers + ") numbers)";
    }

    private static long count(Database database, String change) {
        return Long.parseLong(database.value("WITH done AS (" + change + " RETURNING 1) SELECT count(*) FROM done"));
    }
}
