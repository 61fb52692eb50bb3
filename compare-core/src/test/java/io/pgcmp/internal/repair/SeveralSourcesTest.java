package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Written;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A repair for one source of a table must leave the rows of the others alone. */
class SeveralSourcesTest extends WithSides {
    @Test
    void aRowOutsideTheFilterIsNotOverwrittenUnderAKeyThatSourcesShare() {
        sides.side1().execute("""
                CREATE TABLE t (id int PRIMARY KEY, region text NOT NULL, v text);
                INSERT INTO t VALUES (1, 'east', 'e'), (2, 'east', 'e')""");
        sides.side2().execute("""
                CREATE TABLE t (id int, region text, v text, PRIMARY KEY (region, id));
                INSERT INTO t VALUES (1, 'east', 'drift'), (1, 'west', 'w'), (2, 'west', 'w')""");
        Request east = pair.request("--filter", "region = 'east'");
        assertThat(pair.roundTrip(east).remaining().differences()).hasSize(1);
        assertThat(pair.side2()).containsExactly("t (1,east,e)", "t (1,west,w)", "t (2,west,w)");

        pair.apply(east.with(Options.KEY, "region,id"));
        assertThat(pair.side2()).containsExactly("t (1,east,e)", "t (1,west,w)", "t (2,east,e)", "t (2,west,w)");
    }

    @Test
    void aRowThatHasLeftTheFilterIsMendedUnderADeferrablePrimaryKey() {
        pair.given(
                "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, status text); INSERT INTO t VALUES (1, 'open')",
                "UPDATE t SET status = 'done'");
        pair.mends("--filter", "status = 'open'");
    }

    private void gather() {
        sides.both("CREATE TABLE t (id int PRIMARY KEY)");
        sides.side1().execute("""
                CREATE SCHEMA east; CREATE TABLE east.t (id int PRIMARY KEY); INSERT INTO east.t VALUES (1), (2);
                INSERT INTO t VALUES (11)""");
        sides.side2().execute("INSERT INTO t VALUES (1), (11)");
    }

    private void assertRefused(Request request) {
        Repairing.Done done = pair.apply(request);
        assertThat(done.written()).isEqualTo(Written.NONE);
        assertThat(done.remaining().errors()).isNotEmpty().allMatch(error -> error.contains("--ignore-extra"));
    }

    @Test
    void oneFilterCannotTellTwoSourcesApart() {
        gather();
        assertRefused(pair.request("--map", "east=public", "--filter", "id < 100"));
        pair.mends("--map", "east=public", "--table", "east.t", "--filter", "id < 10");
        assertThat(pair.side2()).containsExactly("t (1)", "t (11)", "t (2)");
    }

    @Test
    void aTableKeepsTheRowsThatARuleLeadsToIt() {
        gather();
        assertRefused(pair.request("--map", "east=public", "--table", "public.t"));
    }

    /** Both sources have keys 1 and 2. Side 2 holds the one's row 1, and no row 2. */
    @Test
    void sourcesWhoseKeysCollideDoNotOverwriteEachOther() {
        sides.side1().execute("""
                CREATE SCHEMA east; CREATE TABLE east.t (id int PRIMARY KEY, v text);
                CREATE SCHEMA west; CREATE TABLE west.t (id int PRIMARY KEY, v text);
                INSERT INTO east.t VALUES (1, 'e'), (2, 'e'), (3, 'e'); INSERT INTO west.t VALUES (1, 'w'), (2, 'w')""");
        sides.side2()
                .execute("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'w'), (3, 'drift')");
        Repairing.Done done = pair.apply("--map", "east=public", "--map", "west=public", "--ignore-extra");
        assertThat(done.remaining().differences())
                .containsExactly("east.t changed [1] [e] [w]", "west.t changed [2] [w] [e]");
        assertThat(pair.side2()).containsExactly("t (1,w)", "t (2,e)", "t (3,e)");
    }

    /** Side 2 is like west, and holds its row. East has that key too, and a row 2 that has drifted within its filter. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id int, k int, PRIMARY KEY (id, k) | id int, k int, PRIMARY KEY (id, k) DEFERRABLE
            id int, k int, PRIMARY KEY (id, k) | id int, k int, PRIMARY KEY (k, id)
            id int PRIMARY KEY, k int          | id numeric PRIMARY KEY, k int
            id int PRIMARY KEY, k int          | id int NOT NULL UNIQUE, k int PRIMARY KEY
            """)
    void aSourceKeepsItsRowHoweverItsKeyIsDeclared(String east, String west) {
        sides.side1().execute("""
                CREATE SCHEMA east; CREATE TABLE east.t (region text, v text, %s);
                CREATE SCHEMA west; CREATE TABLE west.t (region text, v text, %s);
                INSERT INTO east.t VALUES ('e', 'e', 1, 5), ('e', 'e', 2, 6);
                INSERT INTO west.t VALUES ('w', 'w', 1, 5)""".formatted(east, west));
        sides.side2().execute("""
                CREATE TABLE t (region text, v text, %s);
                INSERT INTO t VALUES ('w', 'w', 1, 5), ('e', 'drift', 2, 6)""".formatted(west));
        Request both = pair.request("--map", "east=public", "--map", "west=public");
        Request filtered = both.forTables("east.t", Request.EMPTY.with(Options.FILTER, "region = 'e'"))
                .forTables("west.t", Request.EMPTY.with(Options.FILTER, "region = 'w'"));
        for (Request request : List.of(filtered, both.with(Options.IGNORE_EXTRA))) {
            assertThat(pair.apply(request).remaining().differences()).hasSize(1);
            assertThat(pair.side2()).containsExactly("t (e,e,2,6)", "t (w,w,1,5)");
        }
    }

    /** Both sources have keys 1 and 2, and side 2 holds one row of each. Their other rows have drifted. */
    private void collide(String side2) {
        sides.side1().execute("""
                CREATE TABLE a (id int PRIMARY KEY, source text, v text); CREATE TABLE b (LIKE a INCLUDING ALL);
                INSERT INTO a VALUES (1, 'a', 'v'), (2, 'a', 'v'), (3, 'a', 'v');
                INSERT INTO b VALUES (1, 'b', 'v'), (2, 'b', 'v'), (4, 'b', 'v')""");
        sides.side2()
                .execute("CREATE TABLE t (id int PRIMARY KEY, source text, v text)" + side2
                        + "; INSERT INTO t VALUES (1, 'a', 'v'), (2, 'b', 'v'), (3, 'a', 'drift'), (4, 'b', 'drift')");
    }

    private void assertEachKeepsItsRow(Request request) {
        assertThat(pair.apply(request).remaining().differences()).hasSize(2);
        assertThat(sides.side2().value("SELECT string_agg(t::text, ' ' ORDER BY id) FROM t"))
                .isEqualTo("(1,a,v) (2,b,v) (3,a,v) (4,b,v)");
    }

    @Test
    void theSourcesOfARootAndOfItsPartitionDoNotOverwriteEachOther() {
        collide(" PARTITION BY RANGE (id); CREATE TABLE part PARTITION OF t DEFAULT");
        assertEachKeepsItsRow(pair.request(
                "--table", "a", "--table", "b", "--map", "public.a=t", "--map", "public.b=part", "--ignore-extra"));
    }

    @Test
    void theSourcesOfARootAndOfItsPartitionDoNotDeleteEachOthersRows() {
        collide(" PARTITION BY RANGE (id); CREATE TABLE part PARTITION OF t DEFAULT");
        Request mapped = pair.request("--table", "a", "--map", "public.a=t", "--map", "public.b=part");
        assertRefused(mapped);
        assertRefused(pair.request("--table", "b", "--map", "public.a=t", "--map", "public.b=part"));
        assertRefused(pair.request(
                "--table", "a", "--table", "b", "--map", "public.a=t", "--map", "public.b=part", "--filter", "id < 9"));
    }

    @Test
    void aRowInAnInheritanceChildIsKeptForAnotherSourceOfItsParent() {
        sides.both(
                "CREATE TABLE t (id int PRIMARY KEY, source text); CREATE TABLE kid (PRIMARY KEY (id)) INHERITS (t)");
        sides.side1().execute("""
                CREATE TABLE b (LIKE t INCLUDING ALL); INSERT INTO b VALUES (1, 'b'); INSERT INTO kid VALUES (1, 'a')""");
        sides.side2().execute("INSERT INTO kid VALUES (1, 'b')");
        pair.apply(pair.request("--table", "t", "--table", "b", "--map", "public.b=t")
                .forTables("public.t", Request.EMPTY.with(Options.FILTER, "source = 'a'"))
                .forTables("public.b", Request.EMPTY.with(Options.FILTER, "source = 'b'")));
        assertThat(sides.side2().value("SELECT source FROM t")).isEqualTo("b");
    }

    @Test
    void unblockingMustBeAbleToDelete() {
        Request request = pair.request("--table", "t", "--filter", "id = 1", "--ignore-extra");
        assertThatThrownBy(() -> pair.apply(request.with(RepairOptions.UNBLOCK)))
                .hasMessage("--ignore-extra cannot be used with --unblock");
    }
}
