package io.pgcmp.internal.schema;

import static io.pgcmp.internal.schema.Schemas.findings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Which definitions are compared, under which names, and which differences only warn. */
@Tag("versions")
class SchemaSelectionTest {
    @AutoClose
    private final Sides sides = Sides.create();

    private List<String> objects(Request request) {
        return Schemas.compare(request).findings().stream()
                .map(finding -> finding.kind() + " " + finding.object())
                .toList();
    }

    @Test
    void optionsLeaveOutSchemasTablesAndKindsWithTheirParts() {
        sides.both("""
                CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE a.t (x serial); CREATE TABLE b.t (x int);
                CREATE TABLE a.p (x int) PARTITION BY LIST (x); CREATE TABLE b.p1 PARTITION OF a.p FOR VALUES IN (1)""");
        sides.side1().execute("""
                CREATE INDEX i ON a.t (x); COMMENT ON INDEX a.i IS 'i'; ALTER SEQUENCE a.t_x_seq CYCLE; COMMENT ON TABLE b.t IS 't';
                ALTER TABLE b.p1 ALTER x SET DEFAULT 1; CREATE FOREIGN DATA WRAPPER w""");
        Request all = Schemas.request(sides);

        assertThat(objects(all))
                .containsExactly(
                        "index a.i", "sequence a.t_x_seq", "column b.p1.x", "comment b.t", "foreign_data_wrapper w");
        assertThat(objects(all.with(Options.SCHEMA, "b"))).containsExactly("column b.p1.x", "comment b.t");
        assertThat(objects(all.with(Options.EXCLUDE_TABLE, "a.*")))
                .containsExactly("comment b.t", "foreign_data_wrapper w");
        assertThat(objects(all.with(Options.IGNORE, "index,comment,partition")))
                .containsExactly("sequence a.t_x_seq", "foreign_data_wrapper w");
        assertThatThrownBy(() -> objects(all.with(Options.SCHEMA, "c")))
                .hasMessage("no schema matches \"c\" on either side");
        assertThatThrownBy(() -> all.with(Options.IGNORE, "indexes")).hasMessageContaining("expected one of");
    }

    @Test
    void ignoringSchemasDoesNotHideWhatIsInThem() {
        sides.side1().execute("CREATE SCHEMA a; CREATE TABLE a.t (x int)");

        assertThat(objects(Schemas.request(sides).with(Options.IGNORE, "schema")))
                .containsExactly("table a.t");
    }

    @Test
    void mappedNamesPairObjectsAndAreFollowedInsideDefinitions() {
        String schema = """
                CREATE SCHEMA %1$s; CREATE TYPE %1$s.mood AS ENUM ('a'); CREATE SEQUENCE %1$s.s;
                CREATE FUNCTION %1$s.f(%1$s.mood) RETURNS int LANGUAGE sql AS 'SELECT 1';
                CREATE TABLE %1$s.%2$s (%3$s int CONSTRAINT pk PRIMARY KEY CONSTRAINT c CHECK (%3$s > 0) DEFAULT nextval('%1$s.s'), m %1$s.mood);
                CREATE INDEX i ON %1$s.%2$s (m, %3$s); COMMENT ON COLUMN %1$s.%2$s.%3$s IS 'old.a'; GRANT SELECT ON %1$s.%2$s TO PUBLIC;
                CREATE TABLE %1$s.r (user_id int CONSTRAINT fk REFERENCES %1$s.%2$s);
                CREATE VIEW %1$s.v AS SELECT %3$s + 1 AS n, %3$s AS user_id FROM %1$s.%2$s WHERE EXISTS (TABLE %1$s.r) AND %3$s > 0;
                CREATE VIEW %1$s.w AS SELECT r.user_id FROM %1$s.r JOIN %1$s.%2$s x ON x.%3$s = r.user_id""";
        sides.side1().execute(schema.formatted("old", "a", "user_id"));
        sides.side2().execute(schema.formatted("shop", "b", "userid"));
        Request mapped = Schemas.request(sides)
                .with(Options.MAP, "old=shop")
                .with(Options.MAP, "old.a=shop.b")
                .with(Options.MAP, "old.a.user_id=userid");
        assertThat(Schemas.compare(mapped).findings()).isEmpty();

        sides.side2().execute("DROP INDEX shop.i");
        Result result = Schemas.compare(mapped.with(Options.SCHEMA, "old"));
        assertThat(Schemas.lines(result.findings())).containsExactly("index old.i: missing on side 2");
        assertThat(result.findings().get(0).remedy()).isEqualTo("CREATE INDEX i ON shop.b USING btree (m, userid)");
        assertThatThrownBy(() -> objects(mapped.with(Options.MAP, "olf=shop")))
                .hasMessageContaining("does not exist on side 1");
    }

    @Test
    void aSchemaSelectsItsObjectsWhereverTheyAreMapped() {
        sides.both("CREATE SCHEMA a; CREATE SCHEMA b; CREATE SCHEMA c");
        sides.side1().execute("""
                CREATE TABLE a.t (x int); CREATE INDEX i ON a.t (x); CREATE TABLE c.u (x int); CREATE TYPE b.e AS ENUM ('x')""");
        sides.side2().execute("""
                CREATE TABLE b.t (x text); CREATE INDEX i ON b.t (x DESC); CREATE TABLE b.u (x text); CREATE TYPE b.e AS ENUM ()""");
        Request mapped = Schemas.request(sides).with(Options.MAP, "a.t=b.t").with(Options.MAP, "c=b");

        assertThat(objects(mapped.with(Options.SCHEMA, "a"))).containsExactly("index a.i", "column a.t.x");
        assertThat(objects(mapped.with(Options.SCHEMA, "b"))).containsExactly("type b.e");
    }

    @Test
    void whatADumpLeavesBehindOnlyWarns() {
        sides.both("CREATE TABLE t (x int); CREATE TEMP TABLE own (x int)");
        sides.side1().execute("""
                CREATE INDEX i ON t (x); UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'i'::regclass;
                ALTER DATABASE %s SET work_mem = '1MB'""".formatted(sides.side1().name()));

        assertThat(findings(sides))
                .containsExactly(
                        "warning setting database SET work_mem: missing on side 2",
                        "warning index public.i: missing on side 2");
    }

    @Test
    void anOlderExtensionBlocksUnlessItsServerIsOlder() {
        sides.both("CREATE EXTENSION citext VERSION '1.5'");
        sides.side2().execute("ALTER EXTENSION citext UPDATE TO '1.6'");
        assertThat(findings(sides)).containsExactly("warning extension citext: version: 1.5 on side 1, 1.6 on side 2");

        boolean olderServer =
                sides.side1().server().majorVersion() < sides.side2().server().majorVersion();
        assertThat(findings(new Sides(sides.side2(), sides.side1())))
                .containsExactly(
                        (olderServer ? "warning " : "") + "extension citext: version: 1.6 on side 1, 1.5 on side 2");
    }

    @Test
    void anObjectOfAnUnknownCatalogIsNamedAsNotCompared() {
        // No released version has such an object, so a database is given the dependency that one would have.
        try (Sides own = Sides.create(Server.shared(1), Server.shared(1))) {
            String name = sides.side1().name();
            own.both("""
                    INSERT INTO pg_depend SELECT tableoid, oid, 0, 'pg_namespace'::regclass, 2200, 0, 'n'
                    FROM pg_database WHERE datname = '%s'""".formatted(name));

            assertThat(findings(own))
                    .containsExactly("undecided other database " + name
                            + ": not compared: pgcmp does not know this kind of object");
        }
    }
}
