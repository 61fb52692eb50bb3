package io.pgcmp;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing.Outcome;
import io.pgcmp.internal.plan.Catalogs;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The digest tells any two values of a built-in type apart, NULL included. */
class BuiltInTypesTest {
    /** Types that only the server itself can make values of. */
    private static final String INTERNAL = "^(pg_(node_tree|ndistinct|dependencies|mcv_list|brin_.*)|gtsvector)$";

    private static final Map<String, List<String>> VALUES = new LinkedHashMap<>();
    private static Sides sides;

    @BeforeAll
    static void read() throws IOException {
        sides = Sides.create();
        for (String line : Files.readAllLines(Path.of("src/test/resources/built-in-types.txt"))) {
            List<String> fields = new ArrayList<>(Arrays.asList(line.split(" \\| ", -1)));
            String type = fields.set(0, null);
            if (!type.startsWith("#")) {
                VALUES.put(type, fields);
            }
        }
        int oldest = Math.min(
                sides.side1().server().majorVersion(), sides.side2().server().majorVersion());
        VALUES.keySet()
                .removeIf(type -> oldest
                        < (type.endsWith("multirange") ? 14 : type.matches("xid8|pg_snapshot|regcollation") ? 13 : 0));
    }

    @AfterAll
    static void drop() {
        sides.close();
    }

    @Test
    @Tag("versions")
    void noTypeIsForgotten() {
        assertThat(sides.side1().rows("""
                SELECT typname FROM pg_type
                WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype IN ('b', 'r', 'm') AND typname !~ '^_'
                  AND typname !~ '%s' AND oid <> ALL (%s::regtype[])""".formatted(INTERNAL, Sql.array(VALUES.keySet()))))
                .isEmpty();
    }

    /** A row for every two values, one on each side. */
    @Test
    @Tag("versions")
    void everyChangeOfOneValueIsFound() {
        Map<String, Long> planted = new LinkedHashMap<>();
        StringBuilder side1 = new StringBuilder();
        StringBuilder side2 = new StringBuilder();
        VALUES.forEach((type, values) -> {
            String table = "t" + planted.size() + "_" + type.replaceAll("\\W", "");
            String create = """
                    CREATE TABLE %s AS SELECT a.n * 100 + b.n AS id, %%s.v::%s AS v
                    FROM unnest(%3$s) WITH ORDINALITY a(v, n), unnest(%3$s) WITH ORDINALITY b(v, n);""".formatted(table, type, Sql.array(values));
            side1.append(create.formatted("a"));
            side2.append(create.formatted("b"));
            planted.put("public." + table, (long) values.size() * (values.size() - 1));
        });
        sides.side1().execute(side1.toString());
        sides.side2().execute(side2.toString());

        Outcome changed = Comparing.compare(sides, "--table", "t*", "--key", "id", "--method", "digest");
        assertThat(changed.errors()).isEmpty();
        assertThat(changed.tables())
                .hasSameSizeAs(planted.keySet())
                .allSatisfy(table ->
                        assertThat(table.counts().changed()).as(table.table()).isEqualTo(planted.get(table.table())));

        // As a key, with a filter, so that the rows are also looked up by it.
        Outcome asKey =
                Comparing.compare(sides, "--table", "t*", "--key", "v,id", "--method", "digest", "--filter", "id > 0");
        assertThat(asKey.errors()).isEmpty();
        assertThat(asKey.tables())
                .allSatisfy(table -> assertThat(
                                List.of(table.counts().missing(), table.counts().extra()))
                        .as(table.table())
                        .containsOnly(planted.get(table.table())));

        // Each side holds every value equally often.
        assertThat(Comparing.compare(sides, "--table", "t*", "--columns", "v", "--method", "digest")
                        .status())
                .isEqualTo(Status.MATCH);
    }

    /** Each table has one type on side 1 and every type on side 2. Without a key, its rows are looked up by all. */
    @Test
    void noPairOfTypesFails() {
        List<String> types = List.copyOf(VALUES.keySet());
        StringBuilder side1 = new StringBuilder();
        StringBuilder side2 = new StringBuilder();
        for (String type : types) {
            side1.append(everyValue(type, Collections.nCopies(types.size(), type)));
            side2.append(everyValue(type, types));
        }
        sides.side1().execute(side1.toString());
        sides.side2().execute(side2.toString());
        Outcome outcome = Comparing.compare(sides, "--table", "from*", "--method", "digest", "--filter", "true");
        assertThat(outcome.errors()).isEmpty();
        assertThat(outcome.tables())
                .map(TableResult::status)
                .hasSameSizeAs(types)
                .containsOnly(Status.DIFFERENT);
    }

    private static String everyValue(String table, List<String> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> "unnest(" + Sql.array(VALUES.get(types.get(i))) + ")::" + types.get(i) + " AS c" + i)
                .collect(Collectors.joining(", ", "CREATE TABLE " + Sql.name("from " + table) + " AS SELECT ", ";"));
    }

    /** In a table, a neighbour in its bucket could bring a row out. Here the hashes themselves are counted. */
    @ParameterizedTest(name = "servers hash alike: {0}")
    @ValueSource(booleans = {true, false})
    @Tag("versions")
    void noTwoValuesHashAlike(boolean alike) {
        VALUES.forEach((type, values) -> {
            String rows = "(SELECT unnest(" + Sql.array(values) + ")::" + type + " AS v) t";
            TablePlan plan = Catalogs.plan(
                    "v " + type.replace("\"", ""), alike, sides.side1().server().majorVersion());
            RowHashes hashes = RowHashes.fresh(plan);
            for (String hash : List.of(hashes.row(plan, Side.ONE), hashes.briefRow(plan, Side.ONE))) {
                assertThat(sides.side1().value("SELECT count(DISTINCT " + hash + ") FROM " + rows))
                        .as(type)
                        .isEqualTo(String.valueOf(values.size()));
            }
        });
    }
}
