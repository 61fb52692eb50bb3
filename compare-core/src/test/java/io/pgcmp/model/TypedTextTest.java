package io.pgcmp.model;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.pgcmp.internal.text.NameList;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.internal.text.Units;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;

/** Patterns, names, quantities and filters as users type them, and as nobody would. */
class TypedTextTest {
    private final Random random = new Random(1);

    private String text(int most, String... pieces) {
        return Stream.generate(() -> pieces[random.nextInt(pieces.length)])
                .limit(1 + random.nextInt(most))
                .collect(joining());
    }

    private String junk() {
        return text(
                8, "a", "B", "é", "1", "0", ".", ",", "\"", "*", "?", "[", "]", "(", ")", "{", "\\", "$", " ", "/",
                "\n", "MB", "s", "|");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            Orders, public, orders, true
            '"Orders"', public, orders, false
            ord*, public, orders, true
            ord, public, orders, false
            t?, public, t, false
            t[0-9], public, t7, true
            (a|b).t, b, t, true
            a.t, b, t, false
            t$1, public, t$1, true
            '"a.*"', public, a.b, false
            É, public, É, true""")
    void patternsAreReadAsPsqlReadsThem(String pattern, String schema, String name, boolean matches) {
        assertThat(NamePattern.parse(pattern).matches(schema, name)).isEqualTo(matches);
    }

    @Test
    void aNameAsReportsShowItSelectsThatNameAlone() {
        for (int i = 0; i < 5000; i++) {
            TableName name = new TableName(junk(), junk());
            NamePattern pattern = NamePattern.parse(name.toString());
            assertThat(pattern.matches(name.schema(), name.name()))
                    .as(name.toString())
                    .isTrue();
            assertThat(pattern.matches(name.schema(), name.name() + "a")).isFalse();
            assertThat(pattern.literalName()).contains(name.name());

            List<String> columns = List.of(junk(), junk());
            assertThat(NameList.split(Sql.name(columns.get(0)) + " , " + Sql.name(columns.get(1))))
                    .map(typed -> NameList.find(typed, columns).orElseThrow())
                    .isEqualTo(columns);
        }
    }

    @Test
    void quantitiesTakePostgresUnits() {
        assertThat(Units.bytes(" 1.5 kb ")).isEqualTo(1536);
        assertThat(Units.rate("2MB/s")).isEqualTo(2 << 20);
        assertThat(Units.duration("2min")).isEqualTo(Duration.ofMinutes(2));
        assertThat(Shard.parse("1 / 4")).isEqualTo(new Shard(1, 4));
        assertThatIllegalArgumentException().isThrownBy(() -> Units.bytes("-1"));
        assertThatIllegalArgumentException().isThrownBy(() -> Units.bytes("999999999TB"));
        assertThatIllegalArgumentException().isThrownBy(() -> Units.rate("100"));
        assertThatIllegalArgumentException().isThrownBy(() -> Shard.parse("4/4"));
    }

    @Test
    void junkIsReadOrRefusedWithAReason() {
        List<Function<String, Object>> parsers =
                List.of(NamePattern::parse, NameList::split, Units::bytes, Units::rate, Units::duration, Shard::parse);
        for (int i = 0; i < 20_000; i++) {
            try {
                assertThat(parsers.get(i % parsers.size()).apply(junk())).isNotNull();
            } catch (IllegalArgumentException e) {
                assertThat(e).isExactlyInstanceOf(IllegalArgumentException.class);
                assertThat(e.getMessage()).isNotBlank();
            }
        }
    }

    /** The server parses the text whole. Were a filter to end its statement, a second one would set a mark. */
    @Test
    void anAcceptedFilterNeverStartsASecondStatement() throws SQLException {
        String escape = " IS NULL); SET application_name = escaped; SELECT (";
        try (Database database = Server.shared(1).createDatabase();
                Connection connection = DriverManager.getConnection(
                        "jdbc:postgresql://127.0.0.1:%d/%s?user=postgres&preferQueryMode=simple"
                                .formatted(database.server().port(), database.name()))) {
            assertThat(runs(connection, "(''" + escape + "'')")).isTrue();
            assertThat(mark(connection)).isEqualTo("escaped");
            assertThat(runs(connection, "1; RESET application_name")).isTrue();
            int valid = 0;
            for (int i = 0; i < 50_000; i++) {
                Optional<String> condition = accepted(quotes() + escape + quotes());
                valid += condition.isPresent() && runs(connection, condition.get()) ? 1 : 0;
                assertThat(mark(connection)).as("%s", condition).isNotEqualTo("escaped");
            }
            assertThat(valid).isGreaterThan(100);
        }
    }

    private String quotes() {
        return text(
                5, "'", "'", "''", "E'", "e", "U&'", "B'", "\\", "\"", "$$", "$a$", "a", "1", "--", "\n", "\r", "/*",
                "*/", " ", "\f", "\u000b");
    }

    private static Optional<String> accepted(String filter) {
        try {
            return Optional.of(Sql.condition(filter));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static String mark(Connection connection) throws SQLException {
        return connection.unwrap(PGConnection.class).getParameterStatus("application_name");
    }

    private static boolean runs(Connection connection, String condition) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute("SELECT " + condition);
            return true;
        } catch (SQLException e) {
            return false;
        }
    }
}
