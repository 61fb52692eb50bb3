package io.pgcmp.internal.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.api.Test;

class SequencesTest {
    @Test
    void aPublicationTakesTheSequencesOfItsSchemasButNotThoseOfExtensions() {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE TABLE t (id int PRIMARY KEY); CREATE SEQUENCE invoice; CREATE SCHEMA apart; CREATE SEQUENCE apart.s;
                    CREATE EXTENSION citext; CREATE SEQUENCE internal; ALTER EXTENSION citext ADD SEQUENCE internal""");
            sides.side1()
                    .execute("CREATE PUBLICATION pub FOR TABLE t;"
                            + "SELECT setval('invoice', 500), setval('apart.s', 500), setval('internal', 500)");
            sides.subscribe("pub");
            Outcome outcome = Comparing.compare(sides, "--subscription", "sub", "--sequences");
            assertThat(outcome.differences())
                    .containsExactly(CatalogRows.SEQUENCES + " changed [public.invoice] [501] [1]");
            assertThat(outcome.notes()).contains("sequences of extensions are left out: public.internal");
            assertThat(Comparing.compare(sides, "--table", "t", "--sequences").status())
                    .isEqualTo(Status.MATCH);
        }
    }

    @Test
    void aPublishedTableBringsItsSchemaThoughItsPartitionsAreElsewhere() {
        try (Sides sides = Sides.create()) {
            sides.both("""
                    CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE SEQUENCE invoice;
                    CREATE SCHEMA parts; CREATE TABLE parts.t1 PARTITION OF t DEFAULT""");
            sides.side1().execute("CREATE PUBLICATION pub FOR TABLE t; SELECT setval('invoice', 500)");
            assertThat(Comparing.compare(sides, "--publication", "pub", "--sequences")
                            .differences())
                    .containsExactly(CatalogRows.SEQUENCES + " changed [public.invoice] [501] [1]");
        }
    }

    @Test
    void whatAStandbyShowsAheadOfItsPrimaryDecidesNothing() {
        try (Server server = Server.start();
                Server standbyServer = server.startStandby();
                Database other = Server.shared(1).createDatabase()) {
            Database primary = server.database("postgres");
            Database standby = standbyServer.database("postgres");
            primary.execute("CREATE SEQUENCE s; SELECT setval('s', 100); SELECT nextval('s')");
            new Sides(primary, standby).awaitApplied();
            other.execute("CREATE SEQUENCE s");

            other.execute("SELECT setval('s', 50)");
            assertThat(status(standby, other)).isEqualTo(Status.DIFFERENT);
            assertThat(status(other, standby)).isEqualTo(Status.MATCH);

            other.execute("SELECT setval('s', 110)");
            assertThat(status(standby, other)).isEqualTo(Status.INCONCLUSIVE);
            assertThat(status(other, standby)).isEqualTo(Status.INCONCLUSIVE);

            other.execute("SELECT setval('s', 200)");
            assertThat(status(standby, other)).isEqualTo(Status.MATCH);
            assertThat(status(other, standby)).isEqualTo(Status.DIFFERENT);

            assertThat(status(primary, standby)).isEqualTo(Status.MATCH);
            assertThat(status(standby, primary)).isEqualTo(Status.MATCH);
        }
    }

    private static Status status(Database side1, Database side2) {
        return Comparing.compare(new Sides(side1, side2), "--sequences").status();
    }
}
