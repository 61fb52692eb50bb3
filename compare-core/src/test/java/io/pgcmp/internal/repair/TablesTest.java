package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.model.Status;
import io.pgcmp.repair.Written;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables and values of every kind go through repair, undo and the script. */
@Tag("versions")
class TablesTest extends WithSides {
    @ParameterizedTest
    @ValueSource(strings = {"UNIQUE INDEX ON t (u)", "UNIQUE INDEX ON t (lower(u)) WHERE u <> ''"})
    void uniqueValuesAreExchangedAcrossBatches(String index) {
        pair.given("CREATE TABLE t (id int PRIMARY KEY, u text); CREATE " + index, "ALTER TABLE t ADD own int");
        sides.side1().execute("INSERT INTO t SELECT i, 'u' || i FROM generate_series(0, 21) i");
        // Pairs far apart, a ring of five, a missing row whose value a changed one holds, and an extra one in the way.
        sides.side2().execute("""
                INSERT INTO t SELECT i, 'u' || CASE WHEN i BETWEEN 8 AND 12 THEN 8 + (i - 7) % 5 ELSE 20 - i END, i
                FROM generate_series(1, 19) i;
                INSERT INTO t VALUES (20, 'u0', 20), (21, 'other', 21), (50, 'u21', 50)""");
        pair.mends("--rows", "2");
        assertThat(sides.side2().value("SELECT count(*) FROM t WHERE own = id")).isEqualTo("21");
    }

    @Test
    void rowsThatOverlapUnderAnExclusionConstraintAreTriedTogether() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY, r int4range, EXCLUDE USING gist (r WITH &&))");
        sides.side1().execute("INSERT INTO t VALUES (1, '[1,5)'), (2, '[20,25)'), (3, '[10,15)')");
        sides.side2().execute("INSERT INTO t VALUES (1, '[11,14)'), (2, '[30,35)'), (3, '[2,4)')");
        assertThat(pair.apply("--rows", "2").remaining().status()).isEqualTo(Status.MATCH);
    }

    @Test
    void triggersAndForeignKeyActionsDoNotFire() {
        pair.given(
                TABLE + "CREATE TABLE child (id int PRIMARY KEY, t int REFERENCES t ON DELETE CASCADE)", DRIFT + """
                INSERT INTO child VALUES (1, 99);
                CREATE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''fired''; END';
                CREATE TRIGGER no BEFORE INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION no()""");
        pair.mends("--table", "t");
        assertThat(pair.side2()).contains("child (1,99)");
    }

    @Test
    void aReplicaTriggerThatAltersTheRowLeavesItAsItWas() {
        pair.given(TABLE, DRIFT + """
                CREATE FUNCTION up() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.v = upper(NEW.v); RETURN NEW; END';
                CREATE TRIGGER up BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION up();
                ALTER TABLE t ENABLE REPLICA TRIGGER up""");
        Repairing.Done done = pair.apply();
        assertThat(done.written()).isEqualTo(new Written(1, 0, 1));
        assertThat(done.remaining().differences()).containsExactly("public.t changed [1] [v1] [drift]");
    }

    @Test
    void identityGeneratedAndOwnColumns() {
        pair.given("""
                CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY,
                                v int, twice int GENERATED ALWAYS AS (2 * v) STORED);
                INSERT INTO t (v) SELECT generate_series(1, 5)""", """
                ALTER TABLE t ADD own text DEFAULT 'new'; UPDATE t SET own = 'old ' || id;
                UPDATE t SET n = DEFAULT WHERE id = 1; UPDATE t SET v = 0 WHERE id = 2;
                DELETE FROM t WHERE id = 3; INSERT INTO t (v, own) VALUES (9, 'mine')""");
        pair.mends();
        assertThat(pair.side2()).startsWith("t (1,1,1,2,\"old 1\")", "t (2,2,2,4,\"old 2\")", "t (3,3,3,6,new)");
    }

    @Test
    void rowsMoveBetweenPartitions() {
        sides.side1()
                .execute("CREATE TABLE t (id int PRIMARY KEY, part int); INSERT INTO t VALUES (1, 1), (2, 2), (3, 1)");
        sides.side2().execute("""
                CREATE TABLE t (id int, part int) PARTITION BY LIST (part);
                CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1); CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2);
                INSERT INTO t VALUES (1, 2), (2, 1), (3, 1), (3, 1), (4, 2)""");
        pair.mends("--table", "t");
    }

    @Test
    void aKeyThatIsNotUniqueKeepsTheRightNumberOfCopies() {
        sides.both("CREATE TABLE t (k int, v text)");
        sides.side1()
                .execute(
                        "INSERT INTO t VALUES (1, 'a'), (1, 'b'), (NULL, 'c'), (NULL, 'c'), (2, 'd'), (2, 'e'), (2, 'e')");
        sides.side2().execute("INSERT INTO t VALUES (1, 'a'), (1, 'a'), (1, 'a'), (NULL, 'c'), (2, 'x')");
        pair.mends("--key", "k");
    }

    @Test
    void updatesWriteComparedColumnsAndInsertsAll() {
        pair.given(
                "CREATE TABLE t (id int PRIMARY KEY, a int, b int); INSERT INTO t VALUES (1, 1, 1), (2, 2, 2)",
                "UPDATE t SET a = 0, b = 0; DELETE FROM t WHERE id = 2");
        pair.mends("--columns", "a");
        assertThat(pair.side2()).containsExactly("t (1,1,0)", "t (2,2,2)");
    }

    @Test
    void aValueThatDoesNotFitIsNeverCutShort() {
        sides.side1().execute("""
                CREATE TABLE t (id bigint PRIMARY KEY, s text, n numeric, left_out text);
                INSERT INTO t VALUES (1, 'too long', 1, ''), (2, 'ab    ', 1, ''), (3, 'ab', 1.504, ''),
                  (4, 'ab', 1.5, 'too long'), (5, 'ab', 1.5, 'ok'), (6, 'ab', 2, 'too long'), (5000000000, 'a', 1, '')""");
        sides.side2().execute("""
                CREATE TABLE t (id int PRIMARY KEY, s varchar(3), n numeric(5,2), left_out varchar(3));
                INSERT INTO t VALUES (1, 'x', 1, ''), (6, 'x', 1, '')""");
        Repairing.Done done = pair.roundTrip(pair.request("--exclude-columns", "left_out"));
        assertThat(pair.side2()).containsExactly("t (1,x,1.00,\"\")", "t (5,ab,1.50,ok)", "t (6,ab,2.00,\"\")");
        assertThat(done.remaining().counts().confirmed()).isEqualTo(5);
        assertThat(done.remaining().notes().toString()).contains("character varying(3) on side 2", "out of range");
    }

    @Test
    void aRowThatBreaksAConstraintHoldsBackNoOther() {
        pair.given(TABLE, "DELETE FROM t; ALTER TABLE t ADD CHECK (id <> 7)");
        Repairing.Done done = pair.apply();
        assertThat(done.written().inserted()).isEqualTo(9);
        assertThat(done.remaining().differences()).containsExactly("public.t missing [7] [v7] null");
        assertThat(done.remaining().notes().toString()).contains("check constraint");
    }

    @Test
    void timestampsAreReadInTheZoneOfSide2() {
        sides.side1().execute("""
                CREATE TABLE t (at timestamp PRIMARY KEY, more timestamp[], back timestamptz);
                INSERT INTO t VALUES ('2024-07-01 12:00', '{2024-01-01 12:00}', '2024-07-01 12:00+00')""");
        sides.side2().execute("CREATE TABLE t (at timestamptz PRIMARY KEY, more timestamptz[], back timestamp)");
        assertThat(pair.apply(asWriter()).remaining().errors().toString()).contains("time zone", "--timezone");
        pair.mends("--timezone", "America/New_York");
        assertThat(
                        sides.side2()
                                .isTrue(
                                        "SELECT at = '2024-07-01 16:00+00' AND more[1] = '2024-01-01 17:00+00' AND back = '2024-07-01 12:00' FROM t"))
                .isTrue();
    }

    @Test
    void aKeyMayBeADomainOverAnEnumAndATableMayHaveNoColumns() {
        pair.given("""
                CREATE TYPE mood AS ENUM ('a', 'b', 'c'); CREATE DOMAIN feeling AS mood; CREATE TABLE bare ();
                CREATE TABLE t (k feeling PRIMARY KEY, v int); INSERT INTO t VALUES ('a', 1), ('b', 2)""", "UPDATE t SET v = 0; UPDATE t SET k = 'c' WHERE v = 0 AND k::text = 'b'");
        sides.side1().execute("INSERT INTO bare DEFAULT VALUES");
        pair.mends();
    }

    @Test
    void aKeyMayHoldLettersThatSide2Lacks() {
        Database latin = Server.shared(2).createDatabase("ENCODING 'LATIN1' TEMPLATE template0");
        try (Repairing mixed = new Repairing(new Sides(Server.shared(1).createDatabase(), latin), directory)) {
            mixed.given(TABLE, "DELETE FROM t WHERE id < 3")
                    .sides
                    .side1()
                    .execute("UPDATE t SET v = '日本' WHERE id = 1");
            Repairing.Done done = mixed.apply("--key", "id,v");
            assertThat(done.written()).isEqualTo(new Written(1, 0, 0));
            assertThat(done.remaining().differences())
                    .singleElement()
                    .asString()
                    .contains("missing [1, 日本]");
        }
    }

    @Test
    void bytesOfNoEncodingRoundTrip() {
        String options = "ENCODING 'SQL_ASCII' TEMPLATE template0";
        try (Repairing ascii = new Repairing(
                new Sides(
                        Server.shared(1).createDatabase(options),
                        Server.shared(2).createDatabase(options)),
                directory)) {
            ascii.given(
                            """
                    CREATE TABLE t (k text COLLATE "POSIX" PRIMARY KEY, v text, b bytea);
                    INSERT INTO t VALUES (E'\\xff', E'\\xe9\\\\', '\\x5c00'), ('a', E'\\x80', '\\xff')""",
                            "DELETE FROM t WHERE k <> 'a'; UPDATE t SET v = E'\\xfe'; INSERT INTO t VALUES (E'\\xc3', 'x', '')")
                    .mends();
        }
    }

    @Test
    void sequencesMoveForwardOnly() {
        pair.given(
                "CREATE SEQUENCE behind; CREATE SEQUENCE ahead; CREATE SEQUENCE down INCREMENT -2; CREATE SEQUENCE spent MAXVALUE 9",
                "SELECT setval('ahead', 500)");
        sides.side1()
                .execute("SELECT setval('behind', 70), setval('ahead', 70), setval('down', -7), setval('spent', 9)");
        Path script = pair.script(pair.request("--sequences")).file();
        Repairing.Done done = pair.apply("--sequences");
        assertThat(done.written().updated()).isEqualTo(3);
        assertThat(Comparing.compare(pair.request("--sequences")).status()).isEqualTo(Status.MATCH);
        String next = "SELECT concat_ws(' ', nextval('behind'), nextval('ahead'), nextval('down'))";
        assertThat(sides.side2().value(next)).isEqualTo("71 501 -9");
        assertThat(Repairing.psql(sides.side2(), script)).doesNotContain("exit");
        assertThat(sides.side2().value(next)).isEqualTo("72 502 -11");
    }
}
