package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.Written;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Repairs under {@code --map} and {@code --ignore-extra}. {@link RepairPropertyTest} draws further names. */
class OtherNamesTest extends WithSides {
    @Test
    void childrenCastsAndGeneratedColumnsFollowTheMap() {
        pair.given("""
                CREATE TABLE t (id int PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (2 * n) STORED);
                CREATE TABLE child (PRIMARY KEY (id)) INHERITS (t);
                CREATE TABLE made (n int, twice int GENERATED ALWAYS AS (2 * n) STORED);
                INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO child VALUES (3, 3), (4, 4)""", """
                UPDATE t SET n = 0 WHERE id IN (1, 3); DELETE FROM t WHERE id IN (2, 4); INSERT INTO child VALUES (9, 9);
                INSERT INTO made VALUES (1); ALTER TABLE made RENAME n TO m; ALTER TABLE t ALTER id TYPE int8;
                ALTER TABLE t RENAME id TO "Key"; ALTER TABLE t RENAME n TO id; ALTER TABLE child RENAME TO kid;
                ALTER SCHEMA public RENAME TO shop""");
        String rules = "public=shop public.child=kid public.t.id=\"Key\" public.t.n=id public.made.n=m";
        pair.mends(("--table t --table made --map " + rules.replace(" ", " --map ")).split(" "));
        assertThat(sides.side2().rows("SELECT \"Key\" FROM shop.kid ORDER BY 1"))
                .containsExactly(List.of("3"), List.of("4"));
    }

    @Test
    void aSequenceIsThatOfTheRenamedColumn() {
        sides.side1().execute("""
                CREATE TABLE t (id serial PRIMARY KEY); INSERT INTO t DEFAULT VALUES;
                CREATE SEQUENCE tickets; SELECT setval('tickets', 50), setval('t_id_seq', 70)""");
        sides.side2().execute("""
                CREATE SCHEMA shop; CREATE TABLE shop.u (no serial PRIMARY KEY); INSERT INTO shop.u DEFAULT VALUES;
                CREATE SEQUENCE shop.tickets; CREATE SEQUENCE shop.t_id_seq START 1000""");
        Request request =
                pair.request("--sequences", "--map", "public=shop", "--map", "public.t=u", "--map", "public.t.id=no");
        assertThat(Comparing.compare(request).counts().changed()).isEqualTo(2);
        assertThat(pair.apply(request).remaining().status()).isEqualTo(Status.MATCH);
        assertThat(sides.side2().rows("SELECT nextval('shop.u_no_seq'), nextval('shop.tickets')"))
                .containsExactly(List.of("71", "51"));
    }

    @Test
    void aSubscribedTableWithARenamedColumnIsNotWrittenTo() {
        pair.given(TABLE.replaceFirst("INSERT.*", ""), "ALTER TABLE t ADD w text");
        sides.side1().execute("INSERT INTO t VALUES (1, 'a'); CREATE PUBLICATION pub FOR TABLE t");
        sides.subscribe("pub");
        Repairing.Done done = pair.apply("--map", "public.t.v=w", "--settle", "0.2s");
        assertThat(done.remaining().errors().toString()).contains("goes by equal names");
        assertThat(done.written()).isEqualTo(Written.NONE);
    }

    @Test
    void severalSourcesOfOneTableLeaveEachOthersRowsAlone() {
        sides.side1().execute("""
                CREATE SCHEMA east; CREATE TABLE east.t (id int PRIMARY KEY, v text); CREATE TABLE east.bag (v text);
                CREATE SCHEMA west; CREATE TABLE west.t (id int PRIMARY KEY, v text); CREATE TABLE west.bag (v text);
                INSERT INTO east.t VALUES (1, 'e'), (2, 'e'); INSERT INTO west.t VALUES (3, 'w');
                INSERT INTO east.bag VALUES ('e'), ('e'); INSERT INTO west.bag VALUES ('w')""");
        sides.side2().execute("""
                CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'drift'), (3, 'w'), (4, 'own');
                CREATE TABLE bag (v text); INSERT INTO bag VALUES ('e'), ('w'), ('w'), ('own')""");
        Request request = pair.request("--map", "east=public", "--map", "west=public");
        Repairing.Done refused = pair.apply(request);
        assertThat(refused.written()).isEqualTo(Written.NONE);
        assertThat(refused.remaining().errors()).hasSize(4).allMatch(error -> error.contains("--ignore-extra"));
        assertThat(pair.apply(request.without(Options.ALL).with(Options.SCHEMA, "east"))
                        .written())
                .as("the other source is not selected")
                .isEqualTo(Written.NONE);

        assertThat(pair.roundTrip(request.with(Options.IGNORE_EXTRA))
                        .remaining()
                        .status())
                .isEqualTo(Status.MATCH);
        assertThat(pair.side2())
                .containsExactly(
                        "bag (e)",
                        "bag (e)",
                        "bag (own)",
                        "bag (w)",
                        "bag (w)",
                        "t (1,e)",
                        "t (2,e)",
                        "t (3,w)",
                        "t (4,own)");
    }

    @Test
    void aRowUnderAKeyThatIsNotUniqueMayBeAnotherPublishers() {
        pair.given(TABLE, """
                ALTER TABLE t DROP CONSTRAINT t_pkey; DELETE FROM t WHERE id IN (1, 2);
                INSERT INTO t VALUES (1, 'theirs'), (3, 'theirs')""");
        Repairing.Done done = pair.apply("--ignore-extra");
        assertThat(done.written().total()).isEqualTo(1);
        assertThat(done.remaining().differences()).containsExactly("public.t changed [1] [v1] [theirs]");
        assertThat(pair.side2()).contains("t (1,theirs)", "t (2,v2)", "t (3,theirs)", "t (3,v3)");
    }

    @Test
    void anEarlierDiffIsRepairedUnderTheMapAndWithoutItsExtraRows() {
        pair.given(TABLE, DRIFT + "ALTER TABLE t RENAME id TO no; ALTER TABLE t RENAME TO u");
        Request request = pair.request("--map", "public.t=u", "--map", "public.t.id=no");
        String diff = diff(request);
        Request unmapped = pair.request("--map", "public.t=u").with(Options.FROM, diff);
        assertThat(pair.apply(unmapped).remaining().errors().toString()).contains("Give the same --map");
        Request theirsIgnored = request.with(Options.FROM, diff(request.with(Options.IGNORE_EXTRA)));
        assertThat(pair.apply(theirsIgnored).remaining().errors().toString())
                .contains("was compared with --ignore-extra");

        Repairing.Done done = pair.apply(request.with(Options.FROM, diff).with(Options.IGNORE_EXTRA));
        assertThat(done.remaining().status()).as("%s", done).isEqualTo(Status.MATCH);
        assertThat(Comparing.compare(request).differences()).containsExactly("public.t extra [99] null [extra]");
    }

    private String diff(Request request) {
        String file = pair.newFile().toString();
        Request reporting = Comparing.with(request, "--format", "jsonl", "--out", file);
        Pgcmp.compareAndReport(reporting, Listener.NONE, OutputStream.nullOutputStream())
                .close();
        return file;
    }
}
