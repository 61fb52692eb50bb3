package io.pgcmp.internal.repair;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.text.Sql;
import io.pgcmp.testdata.Sides;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A table of random columns, keys and partitions, with random drift on side 2. */
final class RandomTable {
    private static final Map<String, List<String>> VALUES = new TreeMap<>(Map.ofEntries(
            Map.entry(
                    "text",
                    List.of(
                            "",
                            "NULL",
                            "it's",
                            "a\\b",
                            "\\N",
                            "\\.\n\\q\n",
                            "\r\n\t\u001b[2J",
                            ":x `id` $$ ? {fn}",
                            "é😀\u2028",
                            "\"(,)\"",
                            "*/ --")),
            Map.entry("char(4)", List.of("", "a", " a", "abcd")),
            Map.entry("numeric", List.of("1.0", "1.00", "NaN", "-0.000001", "123456789012345678901234567890")),
            Map.entry("float8", List.of("0", "-0", "0.1", "5e-324", "NaN", "-Infinity")),
            Map.entry("bytea", List.of("", "\\x005c27", "\\xff")),
            Map.entry("json", List.of("null", "{\"a\": 1,  \"a\": 2}", "\"\\u0000\"")),
            Map.entry("jsonb", List.of("null", "{\"a\": [1.10, \"\\n\"]}")),
            Map.entry("timestamptz", List.of("infinity", "0044-03-15 12:00+00 BC", "2024-11-03 01:30:00.000001-04")),
            Map.entry("interval", List.of("1 day", "24 hours", "-1 mon +2 days -00:00:01")),
            Map.entry("text[]", List.of("{}", "{NULL,\"NULL\"}", "[0:1]={\"a,\\\"\",b}", "{{a},{b}}")),
            Map.entry("bit(3)", List.of("000", "101")),
            Map.entry("boolean", List.of("t", "f")),
            Map.entry("inet", List.of("10.0.0.1", "10.0.0.1/8", "::1")),
            Map.entry("money", List.of("-1.25", "1000")),
            Map.entry("xml", List.of("<a b='c'/>", "text")),
            Map.entry("point", List.of("(0.1,-0)", "(1,2)")),
            Map.entry("pair", List.of("(,)", "(1,\"a \"\"b\")"))));
    private static final int ROWS = 30;

    private final Random random;
    private final List<String> types = new ArrayList<>();
    private final boolean keyed;
    private final boolean unique;

    RandomTable(Random random) {
        this.random = random;
        List<String> all = List.copyOf(VALUES.keySet());
        types.add("text");
        random.ints(1 + random.nextInt(6), 0, all.size()).forEach(i -> types.add(all.get(i)));
        keyed = random.nextInt(3) > 0;
        unique = keyed && random.nextBoolean();
    }

    void create(Sides sides) {
        String table = "CREATE TYPE pair AS (n int, s text); CREATE TABLE t (id int" + (keyed ? " PRIMARY KEY" : "")
                + ", u int" + (unique ? " UNIQUE" : "")
                + IntStream.range(0, types.size())
                        .mapToObj(i -> ", c" + i + " " + types.get(i))
                        .collect(joining()) + ")";
        sides.side1().execute(table);
        sides.side2()
                .execute(table + (unique || random.nextBoolean() ? "" : """
                 PARTITION BY RANGE (id);
                CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (15); CREATE TABLE high PARTITION OF t DEFAULT""")
                        + "; ALTER TABLE t ADD own text DEFAULT 'new'");
        List<Integer> shuffled =
                new ArrayList<>(IntStream.range(0, ROWS).boxed().toList());
        Collections.shuffle(shuffled, random);
        List<String> rows1 = new ArrayList<>();
        List<String> rows2 = new ArrayList<>();
        for (int id = 0; id < ROWS; id++) {
            String values = values();
            for (int copies = copies(); copies > 0; copies--) {
                rows1.add("(%d, %d%s)".formatted(id, id, values));
            }
            for (int copies = copies(); copies > 0; copies--) {
                rows2.add("(%d, %d%s, %s)"
                        .formatted(
                                id,
                                unique ? shuffled.get(id) : id,
                                random.nextInt(4) == 0 ? values() : values,
                                value("text")));
            }
        }
        sides.side1().execute("INSERT INTO t VALUES " + String.join(", ", rows1));
        sides.side2().execute("INSERT INTO t VALUES " + String.join(", ", rows2));
    }

    private int copies() {
        return keyed ? Math.min(1, random.nextInt(6)) : random.nextInt(4);
    }

    private String values() {
        return types.stream().map(type -> ", " + value(type)).collect(joining());
    }

    private String value(String type) {
        List<String> values = VALUES.get(type);
        return random.nextInt(6) == 0 ? "NULL" : Sql.literal(values.get(random.nextInt(values.size())));
    }
}
