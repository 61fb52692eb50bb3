package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.plan.types.ColumnExpression;
import io.pgcmp.internal.plan.types.ColumnExpressions;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Builds the SQL that hashes rows to 64 bits on the server. Each column has a seed and a NULL constant of its own.
 * Most types' own hash functions take different values for equal ({@code 5} and {@code -5}, {@code 1} and
 * {@code 4294967296}, {@code 1 day} and {@code 24 hours}), so only those listed here are trusted.
 */
public final class RowHashes {
    /**
     * A timestamp's own hash folds its two halves together, so a bin of 2^32 microseconds supplies the upper one. It drops the
     * sign too, and minor versions bin times before the origin differently, so those are hashed in the usual way.
     */
    private static final String TIMESTAMP = """
            CASE WHEN %1$s >= '2000-01-01 00:00Z' THEN timestamp_hash_extended(%1$s%2$s, timestamp_hash_extended(\
            date_bin('4294.967296 s', %1$s, '2000-01-01 00:00Z')%2$s, %3$s)) ELSE %4$s END""";

    private final long seed;
    private final boolean portable;

    private RowHashes(long seed, boolean portable) {
        this.seed = seed;
        this.portable = portable;
    }

    private RowHashes(long seed, Pair<ServerFacts> servers) {
        this(seed, !servers.map(ServerFacts::hashProbe).same());
    }

    /**
     * For telling whether a row of one server has changed. Journals hold these hashes, so they must stay the same.
     *
     * @param value gives the SQL for the column of a name
     */
    public static String within(long seed, List<Column> columns, UnaryOperator<String> value) {
        return new RowHashes(seed, false)
                .of(columns.stream()
                        .map(column -> ColumnExpressions.own(column.type(), value.apply(column.name())))
                        .toList());
    }

    /** With seeds that nobody can have prepared data against. */
    public static RowHashes fresh(TablePlan plan) {
        return new RowHashes(java.util.concurrent.ThreadLocalRandom.current().nextLong(), plan.servers());
    }

    /** The same in every run, for deciding which shard or saved slice a row is in. */
    public static RowHashes fixed(TablePlan plan) {
        return new RowHashes(0, plan.servers());
    }

    public String of(List<ColumnPlan> columns, Side side) {
        return of(columns.stream().map(column -> column.forms().get(side)).toList());
    }

    /** A column's seed follows from its place in the list. */
    public String of(List<ColumnExpression> forms) {
        return combine(forms, (form, columnSeed) -> hash(form.hashed(), form.hashedAs(), columnSeed));
    }

    private <C> String combine(List<C> columns, BiFunction<C, String, String> hash) {
        Random seeds = new Random(seed); // Its algorithm is specified, which fixed() relies on.
        List<String> terms = new ArrayList<>();
        for (C column : columns) {
            terms.add("coalesce(" + hash.apply(column, constant(seeds)) + ", " + constant(seeds) + ")");
        }
        return terms.isEmpty() ? "0::int8" : xor(terms);
    }

    /** Mixed once more, or two rows that exchange a value would add up to the same. */
    public String row(TablePlan plan, Side side) {
        boolean hasDateBin = plan.servers().both(server -> server.majorVersion() >= 14);
        return hash(combine(plan.columns(), (column, seed) -> cheapest(column, side, seed, hasDateBin)), "int8", "1");
    }

    /** The same in forms that cost more for each row, and less to plan. Its values are not those of {@link #row}. */
    public String briefRow(TablePlan plan, Side side) {
        return hash(of(plan.columns(), side), "int8", "1");
    }

    /** No file holds the hash of a whole row, so it may use forms that {@link #fixed} and {@link #within} cannot. */
    private String cheapest(ColumnPlan column, Side side, String columnSeed, boolean hasDateBin) {
        ColumnExpression form = column.forms().get(side);
        String usual = hash(form.hashed(), form.hashedAs(), columnSeed);
        DataType type = column.type(side);
        boolean asStored = Pair.of(each -> column.forms()
                        .get(each)
                        .compared()
                        .equals(column.columns().get(each).sql()))
                .both(Boolean::booleanValue);
        if (portable || !asStored || !type.isBuiltIn() || !type.sameAs(column.type(side.other()))) {
            return usual;
        }
        String value = form.compared() + "::" + type.sql();
        return switch (type.name()) {
            case "inet", "cidr" -> "hashinetextended(" + value + ", " + columnSeed + ")";
            case "macaddr", "macaddr8" -> "hash" + type.name() + "extended(" + value + ", " + columnSeed + ")";
            case "interval" -> element("interval_send(" + value + ")", columnSeed);
            case "timestamp", "timestamptz" -> {
                String inUtc = type.is("timestamp") ? "" : " AT TIME ZONE interval '0'";
                yield hasDateBin ? TIMESTAMP.formatted(value, inUtc, columnSeed, usual) : usual;
            }
            default -> usual;
        };
    }

    private String hash(String value, String type, String columnSeed) {
        if (portable) {
            // Not md5, which fails on a server in FIPS mode. Converting to SQL_ASCII leaves the bytes as they are.
            String bytes = "convert_to(" + columnSeed + " || ' ' || " + value + "::text, 'SQL_ASCII')";
            return "('x' || left(encode(sha256(" + bytes + "), 'hex'), 16))::bit(64)::int8";
        }
        String text = "hashtextextended(" + value + "::text COLLATE \"C\", " + columnSeed + ")";
        return switch (type) {
            // The seed argument takes all 64 bits, where hashint8extended would fold them to 32.
            case "int8" -> "hashint4extended(0, " + value + " # " + columnSeed + ")";
            case "int4" -> "hashint4extended(" + value + ", " + columnSeed + ")";
            case "bool" -> "CASE WHEN " + value + " THEN " + columnSeed + " WHEN NOT " + value + " THEN 0 END";
            case "date" ->
                "CASE WHEN isfinite(" + value + ") THEN hashint4extended(" + value + " - '2000-01-01', " + columnSeed
                        + ") ELSE " + text + " END";
            case "uuid" -> "uuid_hash_extended(" + value + ", " + columnSeed + ")";
            // The function takes -0 for 0.
            case "float4", "float8" ->
                "CASE WHEN " + value + " = 0 THEN " + text + " ELSE hashfloat8extended(" + value + ", " + columnSeed
                        + ") END";
            case "bytea", ColumnExpression.UTF8 -> element(value, columnSeed);
            case "time", "timestamp", "timestamptz" -> element(type + "_send(" + value + ")", columnSeed);
            default -> text;
        };
    }

    /** Before 18, SQL reaches the hash of a bytea only through an array. A NULL element hashes as 0. */
    private static String element(String value, String columnSeed) {
        return "nullif(hash_array_extended(ARRAY[" + value + "], " + columnSeed + "), 31)";
    }

    private static String constant(Random seeds) {
        return "(" + seeds.nextLong() + ")";
    }

    /** As a balanced tree: a chain of 1,600 columns could exhaust the server's stack. */
    private static String xor(List<String> terms) {
        int half = terms.size() / 2;
        return half == 0
                ? terms.get(0)
                : "(" + xor(terms.subList(0, half)) + " # " + xor(terms.subList(half, terms.size())) + ")";
    }
}
