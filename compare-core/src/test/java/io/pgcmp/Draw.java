package io.pgcmp;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.text.Sql;
import io.pgcmp.testdata.Database;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A random table with random drift, and the differences that it must give. A row is a list of small numbers, which each
 * column's type spells in its own way, so the oracle needs no server and none of pgcmp's rules for types.
 */
final class Draw {
    /** Two types that replication joins without loss, and a text for every number. A key is reported in that text. */
    private record Kind(String type1, String type2, IntFunction<String> text) {}

    private static final List<Kind> KEYS = List.of(
            new Kind("int4", "int4", String::valueOf),
            new Kind("int4", "int8", String::valueOf),
            new Kind("int8", "int8", n -> String.valueOf((long) n << 32)),
            new Kind("numeric(12,2)", "float8", String::valueOf),
            new Kind("int4", "text", String::valueOf),
            new Kind("text", "varchar(40)", n -> "aB\\\t'é".substring(n % 6) + n),
            new Kind("text", "text COLLATE \"und-x-icu\"", n -> "aB_".substring(n % 3) + n),
            new Kind("uuid", "uuid", n -> "%08x-0000-0000-0000-000000000000".formatted(n * 0x9E3779B1)),
            new Kind("date", "date", n -> LocalDate.ofEpochDay(n).toString()));

    private static final List<Kind> VALUES = List.of(
            new Kind("int8", "int8", n -> String.valueOf(n % 2 == 0 ? n : (long) n << 32)),
            new Kind("numeric", "numeric", n -> "1." + "0".repeat(n)),
            new Kind("interval", "interval", n -> n + " days " + (9 - n) * 24 + " hours"),
            new Kind("text", "text", " "::repeat),
            new Kind("bytea", "bytea", n -> "\\x" + "00".repeat(n)),
            new Kind("float4", "float8", n -> n + ".1"),
            new Kind("json", "jsonb", n -> "{\"b\":" + n + ",  \"a\":0}"),
            new Kind("timestamp", "timestamptz", n -> "2024-0" + (n + 1) + "-15"),
            new Kind("varchar(3)", "char(5)", String::valueOf),
            new Kind("float4[]", "numeric[]", n -> "{" + n + ".5e6,NULL}"));

    private final Random random;
    private final List<Kind> kinds = new ArrayList<>();
    private final int keyColumns;
    private final boolean keyless;
    private final boolean uniqueOnSide2;
    private final boolean filtered;
    private final int padding;
    private final List<List<Integer>> rows1 = new ArrayList<>();
    private final List<List<Integer>> rows2;

    /** Rows are padded to {@code padding} bytes. {@code drift} is the number of changes on side 2. */
    Draw(Random random, int rows, int padding, int drift, boolean plain) {
        this.random = random;
        this.padding = padding;
        keyColumns = 1 + random.nextInt(2);
        keyless = !plain && random.nextInt(4) == 0;
        uniqueOnSide2 = plain || (!keyless && random.nextInt(3) > 0);
        filtered = random.nextInt(4) == 0;
        IntStream.range(0, keyColumns).forEach(i -> kinds.add(plain ? KEYS.get(i) : pick(KEYS)));
        IntStream.rangeClosed(0, random.nextInt(4)).forEach(i -> kinds.add(pick(VALUES)));
        for (int i = 0; i < rows; i++) {
            rows1.add(keyless && i % 7 == 1 ? rows1.get(i - 1) : row(2 * i));
        }
        rows2 = new ArrayList<>(rows1);
        IntStream.range(0, drift).forEach(i -> drift(2 * rows + 2 * i + 1));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Of two key columns, the first has few values. */
    private List<Integer> row(int id) {
        List<Integer> row = new ArrayList<>(keyColumns == 1 ? List.of(id) : List.of(id % 3, id));
        while (row.size() < kinds.size()) {
            row.add(random.nextInt(5) == 0 ? null : random.nextInt(8));
        }
        return row;
    }

    private void drift(int newId) {
        int at = random.nextInt(Math.max(1, rows2.size()));
        switch (rows2.isEmpty() ? 0 : random.nextInt(uniqueOnSide2 ? 3 : 4)) {
            case 0 -> rows2.add(row(newId));
            case 1 -> rows2.remove(at);
            case 2 -> rows2.set(at, row(rows2.get(at).get(keyColumns - 1)));
            default -> rows2.add(rows2.get(at));
        }
    }

    List<String> arguments() {
        return filtered ? List.of("--filter", "c" + keyColumns + " IS NOT NULL") : List.of();
    }

    void load(Database database, int side) {
        List<List<Integer>> rows = side == 1 ? rows1 : rows2;
        IntFunction<String> type = i -> side == 1 ? kinds.get(i).type1 : kinds.get(i).type2;
        String key = list(keyColumns, i -> "c" + i);
        int partitions = random.nextInt(3) == 0 ? 1 + random.nextInt(4) : 0;
        StringBuilder sql = new StringBuilder("SET TimeZone = UTC; DROP TABLE IF EXISTS t; CREATE TABLE t (")
                .append(list(kinds.size(), i -> "c" + i + " " + type.apply(i)))
                .append(", padding text")
                .append((side == 1 ? !keyless : uniqueOnSide2) ? ", PRIMARY KEY (" + key + "))" : ")")
                .append(partitions > 0 ? " PARTITION BY HASH (" + key + ");" : ";");
        for (int i = 0; i < partitions; i++) {
            sql.append("CREATE TABLE t%d PARTITION OF t FOR VALUES WITH (MODULUS %d, REMAINDER %1$d);"
                    .formatted(i, partitions));
        }
        IntFunction<String> texts = i -> Sql.array(rows.stream()
                .map(row -> row.get(i) == null ? null : kinds.get(i).text.apply(row.get(i)))
                .toList());
        sql.append("INSERT INTO t SELECT ")
                .append(list(kinds.size(), i -> "unnest(" + texts.apply(i) + ")::" + type.apply(i)))
                .append(", repeat('x', " + padding + ")")
                .append(random.nextBoolean() ? "; ANALYZE t" : "");
        database.execute(sql.toString());
    }

    private static String list(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(", "));
    }

    long selected(int side) {
        return (side == 1 ? rows1 : rows2).stream().filter(this::isSelected).count();
    }

    private boolean isSelected(List<Integer> row) {
        return !filtered || row.get(keyColumns) != null;
    }

    int keyColumns() {
        return keyColumns;
    }

    /** The oracle: {@code "kind [key]"} for each difference, in key order. */
    List<String> expected() {
        Comparator<List<Integer>> order = byColumn(0).thenComparing(byColumn(keyColumns - 1));
        Map<List<Integer>, List<List<List<Integer>>>> byKey = new TreeMap<>(order);
        for (int side = 0; side < 2; side++) {
            for (List<Integer> row : side == 0 ? rows1 : rows2) {
                byKey.computeIfAbsent(row, key -> Arrays.asList(new ArrayList<>(), new ArrayList<>()))
                        .get(side)
                        .add(row);
            }
        }
        List<String> expected = new ArrayList<>();
        byKey.forEach((row, sides) -> {
            List<List<Integer>> two = sides.get(1);
            List<List<Integer>> one =
                    sides.get(0).stream().filter(each -> !two.remove(each)).toList();
            long selected1 = one.stream().filter(this::isSelected).count();
            long selected2 = two.stream().filter(this::isSelected).count();
            String key = " [" + list(keyColumns, i -> kinds.get(i).text.apply(row.get(i))) + "]";
            int pairs = keyless ? 0 : Math.min(one.size(), two.size());
            for (int i = 0; i < Math.max(selected1, selected2); i++) {
                if (i < pairs) {
                    expected.add("changed" + key);
                } else {
                    expected.addAll(i < selected1 ? List.of("missing" + key) : List.of());
                    expected.addAll(i < selected2 ? List.of("extra" + key) : List.of());
                }
            }
        });
        return expected;
    }

    private Comparator<List<Integer>> byColumn(int i) {
        Kind kind = kinds.get(i);
        return !keyless && kind.type2.matches("int.|float8")
                ? Comparator.comparing(row -> row.get(i))
                : Comparator.comparing(row -> kind.text.apply(row.get(i)));
    }

    @Override
    public String toString() {
        return list(kinds.size(), i -> kinds.get(i).type1 + " to " + kinds.get(i).type2) + (keyless ? ", keyless" : "");
    }
}
