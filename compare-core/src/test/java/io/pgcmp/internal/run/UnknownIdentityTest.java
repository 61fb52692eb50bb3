package io.pgcmp.internal.run;

import static io.pgcmp.Comparing.compare;
import static io.pgcmp.Comparing.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A role that may not call {@code pg_control_system()}. */
class UnknownIdentityTest {
    private final Sides sides = Sides.create();
    private final String role = "nameless_" + sides.side1().name();

    @BeforeEach
    void create() {
        sides.both("CREATE ROLE " + role + " LOGIN; REVOKE EXECUTE ON FUNCTION pg_control_system FROM PUBLIC");
        sides.both("CREATE TABLE t AS SELECT 1 AS id; GRANT SELECT ON t TO " + role);
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    @Test
    void comparesAllTheSame() {
        sides.side2().execute("DELETE FROM t");
        Request request = Request.of(sides.side1().dsn(role), sides.side2().dsn(role));
        assertThat(compare(with(request, "--all")).counts().missing()).isEqualTo(1);
    }

    @Test
    void isEqualOnlyToItselfAndDiffersForCertainOnlyByTheDatabasesName() {
        ServerFacts unknown = facts(sides.side1().dsn(role));
        ServerFacts known = facts(sides.side1().dsn());
        assertThat(unknown.identified()).isFalse();
        assertThat(unknown.identity()).isEqualTo(facts(sides.side1().dsn(role)).identity());
        assertThat(unknown.system()).isNotEqualTo(facts(sides.side2().dsn(role)).system());
        assertThat(unknown.mayBe(known.identity())).isTrue();
        assertThat(known.mayBe(unknown.identity())).isTrue();
        Database other = sides.side1().server().database("postgres");
        assertThat(unknown.mayBe(facts(other.dsn()).identity())).isFalse();
        assertThat(known.mayBe("1/" + known.database())).isFalse();
    }

    private static ServerFacts facts(String dsn) {
        try (Session session = new Session(Dsn.parse(dsn, Side.ONE), Side.ONE)) {
            return ServerFacts.read(session, Duration.ofMinutes(1));
        }
    }
}
