package io.pgcmp.internal.catalog;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Side;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The rows of the catalogs that are read must grow with the number of tables, and not with its square. */
@Tag("versions")
class LargeCatalogTest {
    private static final int PARTITIONS = 500;

    private static final String ROWS_READ = """
            SELECT sum(seq_tup_read + idx_tup_fetch)::int8 AS rows FROM pg_stat_xact_sys_tables
            WHERE relname IN ('pg_class', 'pg_inherits')""";

    @Test
    void readsFewRowsForEachTableWithAndWithoutStatistics() {
        try (Server server = Server.start("autovacuum = off")) {
            Database database = server.createDatabase();
            database.execute("""
                    CREATE SCHEMA other;
                    CREATE TABLE other.root (id int) PARTITION BY LIST (id);
                    DO $$ BEGIN FOR i IN 1..%d LOOP
                      EXECUTE format('CREATE TABLE p%%s PARTITION OF other.root FOR VALUES IN (%%1$s)', i);
                    END LOOP; END $$""".formatted(PARTITIONS));
            assertThat(rowsRead(database)).as("as after a restore").isLessThan(50L * PARTITIONS);
            database.execute("ANALYZE pg_class, pg_inherits");
            assertThat(rowsRead(database)).as("with one parent known").isLessThan(50L * PARTITIONS);
        }
    }

    private static long rowsRead(Database database) {
        try (Session session = new Session(Dsn.parse(database.dsn(), Side.ONE), Side.ONE)) {
            session.begin(SessionSettings.plain(Duration.ZERO), "");
            Map<TableName, Relation> relations = Relation.read(session, null);
            assertThat(requireNonNull(relations.get(new TableName("public", "p1")))
                            .ancestors())
                    .containsExactly(new TableName("other", "root"));
            assertThat(TableReader.read(session, relations.values())).hasSize(PARTITIONS + 1);
            return session.one(ROWS_READ).number("rows");
        }
    }
}
