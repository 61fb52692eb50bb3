package io.pgcmp;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real subscription fills columns of differing types: they match, and a change in any one is found. */
class ReplicatedTypesTest {
    private static final String TYPES = """
            CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN feeling AS mood;
            CREATE DOMAIN positive AS int CHECK (VALUE > 0); CREATE DOMAIN price AS numeric(8,2);
            CREATE TYPE narrow AS (f float4, at timestamp, fs float4[]);
            CREATE TYPE wide AS (g float8, at timestamptz, gs float8[]);""";
    private static final int ROWS = 10;

    private record TypePair(int number, String type1, String type2, String wrong, List<String> values) {
        String column() {
            return Sql.name(type1 + " to " + type2);
        }

        /** The first value in the row that is to be changed, and elsewhere each value and NULL in turn. */
        String value() {
            return "(%s)[CASE WHEN id = %d THEN 1 ELSE id %% %d END]::%s"
                    .formatted(Sql.array(values), number, ROWS, type1);
        }
    }

    @Test
    @Tag("versions")
    void everyPairMatchesUntilItIsChanged() throws IOException {
        try (Sides sides = Sides.create()) {
            List<TypePair> pairs = pairs(sides);
            setZone(sides.side1(), "Asia/Kolkata");
            setZone(sides.side2(), "America/New_York");
            sides.both(TYPES);
            sides.side1().execute(create(pairs, TypePair::type1) + "CREATE PUBLICATION pub FOR TABLE t");
            sides.side2().execute(create(pairs, TypePair::type2));
            // Half of the rows arrive by the initial copy, and half through the stream.
            String insert = "INSERT INTO t SELECT id, " + join(pairs, TypePair::value) + " FROM generate_series";
            sides.side1().execute(insert + "(1, 50) id");
            sides.subscribe("pub");
            sides.side1().execute(insert + "(51, " + pairs.size() + ") id");
            sides.awaitApplied();
            assertChanged(sides, List.of());
            assertThat(Comparing.compare(sides, "--all").notes())
                    .anyMatch(note -> note.contains("side 2 read timestamps in time zone America/New_York"));

            List<String> planted = new ArrayList<>();
            StringBuilder updates = new StringBuilder();
            for (TypePair pair : pairs) {
                updates.append("UPDATE t SET %s = %s WHERE id = %d;"
                        .formatted(pair.column(), Sql.literal(pair.wrong), pair.number));
                planted.add(pair.number + " [" + pair.type1 + " to " + pair.type2 + "]");
            }
            sides.side2().execute(updates.toString());
            assertChanged(sides, planted);

            // Every column as part of the key; the filter has the rows looked up by it.
            String key = "id, " + join(pairs, TypePair::column);
            Outcome asKey = Comparing.compare(sides, "--all", "--as-is", "--key", key, "--filter", "id > 0");
            assertThat(asKey.errors()).isEmpty();
            assertThat(List.of(asKey.counts().missing(), asKey.counts().extra()))
                    .containsOnly((long) pairs.size());
        }
    }

    @Test
    void theZoneIsFoundWhereverItIsSet() {
        try (Server server = Server.start("log_timezone=Asia/Tokyo", "timezone=Asia/Tokyo");
                Sides sides = Sides.create(Server.shared(1), server)) {
            sides.side1().execute("CREATE TABLE t (at timestamp); CREATE PUBLICATION pub FOR TABLE t");
            sides.side2()
                    .execute("CREATE TABLE t (at timestamptz); CREATE ROLE reader LOGIN; GRANT SELECT ON t TO reader");
            sides.subscribe("pub");
            assertZone(sides, "postgres", "Asia/Tokyo (its configuration)");
            String reader = sides.side2().dsn("reader");
            assertThat(Comparing.compare(sides, "--all", "--dsn2", reader).errors())
                    .singleElement()
                    .asString()
                    .contains("cannot tell in which time zone side 2", "--timezone");

            sides.side2().execute("ALTER SYSTEM SET timezone = 'CET'");
            server.restart();
            assertZone(sides, "postgres", "CET (its configuration)");

            sides.side2().execute("ALTER ROLE postgres SET timezone = -3.5");
            server.restart();
            assertZone(sides, "reader", "(the setting of its database or role)");
        }
    }

    private static void assertZone(Sides sides, String user, String note) {
        sides.side1().execute("TRUNCATE t; INSERT INTO t VALUES ('2024-01-15 12:00'), ('2024-07-15 12:00')");
        sides.awaitApplied();
        Outcome outcome = Comparing.compare(
                Comparing.request(sides, "--all", "--dsn2", sides.side2().dsn(user)));
        assertThat(outcome.status()).as(outcome.toString()).isEqualTo(Status.MATCH);
        assertThat(outcome.notes()).anyMatch(each -> each.endsWith(note));
    }

    private static void assertChanged(Sides sides, List<String> expected) {
        for (String method : List.of("digest", "blocks")) {
            try (var result = Pgcmp.compare(
                    Comparing.request(sides, "--table", "t", "--as-is", "--method", method), Listener.NONE)) {
                assertThat(result.tables().get(0).error()).isNull();
                assertThat(result.tables().get(0).differences())
                        .map(each -> each.key().get(0) + " " + each.columns())
                        .isEqualTo(expected);
            }
        }
    }

    private static List<TypePair> pairs(Sides sides) throws IOException {
        boolean multiranges = sides.side1().server().majorVersion() >= 14
                && sides.side2().server().majorVersion() >= 14;
        List<TypePair> pairs = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of("src/test/resources/type-pairs.txt"))) {
            List<String> fields = List.of(line.split(" \\| ", -1));
            if (!line.startsWith("#") && (multiranges || !line.contains("multirange"))) {
                pairs.add(new TypePair(
                        pairs.size() + 1,
                        fields.get(0),
                        fields.get(1),
                        fields.get(2),
                        fields.subList(3, fields.size())));
            }
        }
        return pairs;
    }

    private static void setZone(Database database, String zone) {
        database.execute("ALTER DATABASE " + database.name() + " SET TimeZone = '" + zone + "'");
    }

    private static String create(List<TypePair> pairs, Function<TypePair, String> type) {
        return "CREATE TABLE t (id int PRIMARY KEY, " + join(pairs, pair -> pair.column() + " " + type.apply(pair))
                + ");";
    }

    private static String join(List<TypePair> pairs, Function<TypePair, String> sql) {
        return pairs.stream().map(sql).collect(Collectors.joining(", "));
    }
}
