package io.pgcmp.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.internal.catalog.Collation;
import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.plan.types.ColumnExpression;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.codec.binary.Hex;
import org.jspecify.annotations.Nullable;

/**
 * Builds the queries that find rows by key on one side. They may find more than was asked for, never less, and no
 * key makes them fail, though it may have come from the other side and mean nothing to this side's type.
 */
public final class KeySearch {
    private static final Pattern INTEGER = Pattern.compile("-?\\d{1,18}");
    private static final Pattern DECIMAL = Pattern.compile("-?\\d{1,999}(\\.\\d{1,999})?");
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern PLAIN = Pattern.compile("[\\p{ASCII}&&[^\\\\]]*+");

    /** A key with a longer value is not sent, since putting it into a query takes ten times its size. */
    private static final int MAX_SENT_BYTES = 4 << 20;

    /** A query, whose rows end in a field of its own, and the test for those rows that were asked for. */
    public record Search(String sql, Predicate<TextTuple> wanted) {}

    private final TablePlan plan;
    private final Side side;

    /** For each key column that a unique index is searched by, by its position: the texts that its type accepts. */
    private final Map<Integer, Predicate<String>> indexed = new TreeMap<>();

    public KeySearch(TablePlan plan, Side side) {
        this.plan = plan;
        this.side = side;
        for (Table.UniqueKey index : plan.tables().get(side).uniqueKeys()) {
            List<Integer> positions =
                    index.columns().stream().map(plan.layout().key()::indexOf).toList();
            if (index.searchable() && positions.stream().allMatch(this::isSearchable)) {
                positions.forEach(
                        position -> indexed.put(position, readable(plan.key().get(position))));
                break;
            }
        }
    }

    /** An index that was built under another version of its collation may not find its own rows. */
    private boolean isSearchable(int position) {
        if (position < 0) {
            return false;
        }
        ColumnPlan column = plan.key().get(position);
        Collation collation = column.columns().get(side).collation();
        return column.forms().get(side).keepsValue() && (collation == null || !collation.stale());
    }

    /**
     * One search for the keys that an index can find, and one, which costs a scan, for the rest.
     *
     * @param keys each at most once
     * @param fields SQL that starts with the key's fields
     */
    public List<Search> searches(Collection<? extends List<@Nullable String>> keys, String fields, String condition) {
        List<TextTuple> fitting = new ArrayList<>(keys.size());
        List<TextTuple> others = new ArrayList<>();
        List<TextTuple> huge = new ArrayList<>();
        for (List<@Nullable String> each : keys) {
            TextTuple key = TextTuple.of(each);
            (isHuge(key) ? huge : fitsIndex(key) ? fitting : others).add(key);
        }
        List<Search> searches = new ArrayList<>();
        if (!fitting.isEmpty()) {
            searches.add(byValue(fitting, fields, condition));
        }
        if (!others.isEmpty()) {
            searches.add(byHash(others, fields, condition));
        }
        if (!huge.isEmpty()) {
            searches.add(byLength(huge, fields, condition));
        }
        return searches;
    }

    public boolean hasIndex() {
        return !indexed.isEmpty();
    }

    private static boolean isHuge(TextTuple key) {
        return key.bytes().length > MAX_SENT_BYTES
                && IntStream.range(0, key.size()).anyMatch(position -> key.length(position) > MAX_SENT_BYTES);
    }

    private boolean fitsIndex(List<@Nullable String> key) {
        for (Map.Entry<Integer, Predicate<String>> column : indexed.entrySet()) {
            String value = key.get(column.getKey());
            if (value == null || !column.getValue().test(value)) {
                return false;
            }
        }
        return hasIndex();
    }

    /** Tells the texts that this side's type is sure to accept. */
    private Predicate<String> readable(ColumnPlan column) {
        DataType type = column.type(side);
        boolean same = column.type(Side.ONE).sameAs(column.type(Side.TWO));
        boolean ownEquality =
                type.kind() == DataType.TypeKind.SCALAR && !type.equality().equals("=");
        Predicate<String> valid;
        // The reg* types read names, which this side's catalog may lack.
        if (!type.nameable() || (type.isBuiltIn() && type.name().matches("_?reg.*"))) {
            valid = value -> false;
        } else if (type.kind() == DataType.TypeKind.ENUM) {
            valid = Set.copyOf(type.labels())::contains;
        } else if (type.is("text", "varchar", "bpchar")
                || column.types().both(DataType::isInteger)
                || (same && (type.isBuiltIn() || ownEquality))) {
            valid = value -> true;
        } else if (type.isInteger() || type.is("numeric", "uuid")) {
            valid = (type.isInteger() ? INTEGER : type.is("uuid") ? UUID : DECIMAL).asMatchPredicate();
        } else {
            valid = value -> false;
        }
        boolean anyText = !plan.escapesBytes()
                && (plan.servers().map(ServerFacts::encoding).same()
                        || plan.servers().get(side).encoding().equals("UTF8"));
        return anyText ? valid : valid.and(PLAIN.asMatchPredicate());
    }

    /**
     * Not a join, which would stop at a key's first row, and so miss the others that a corrupt unique index holds. Keys
     * that are equal to the index find each other's rows, so each row says which key found it.
     */
    private Search byValue(List<TextTuple> keys, String fields, String condition) {
        StringJoiner equal = new StringJoiner(" AND ");
        for (int i : indexed.keySet()) {
            ColumnPlan column = plan.key().get(i);
            DataType type = column.type(side);
            equal.add(type.equal(
                    plan.alias() + "." + Sql.name(column.name()),
                    keysAlias() + ".k" + i + "::" + (type.isInteger() ? "int8" : type.sql())));
        }
        String sql = "SELECT found.*, " + keysAlias() + ".place FROM " + table(keys, indexed.keySet(), false)
                + ", LATERAL (SELECT " + fields + plan.from(side) + Sql.where(equal.toString(), condition)
                + " OFFSET 0) found";
        return new Search(
                sql, row -> keys.get(Integer.parseInt(row.get(row.size() - 1))).equals(keyOf(row)));
    }

    /** Finds the keys by a scan of the table, whatever indexes there are. */
    public Search byHash(List<TextTuple> keys, String fields, String condition) {
        List<Integer> positions = SelectiveColumns.of(
                keys, IntStream.range(0, plan.key().size()).boxed().toList());
        List<ColumnPlan> columns = positions.stream().map(plan.key()::get).toList();
        List<ColumnExpression> given = new ArrayList<>();
        for (int i : positions) {
            String type = plan.key().get(i).forms().get(side).hashedAs();
            given.add(
                    ColumnExpression.of("k" + i + "::" + (type.equals(ColumnExpression.UTF8) ? "bytea" : type), type));
        }
        RowHashes hashes = RowHashes.fresh(plan);
        String among = hashes.of(columns, side) + " IN (SELECT " + hashes.of(given) + " FROM "
                + table(keys, positions, true) + ")";
        return byScan(keys, fields, among, condition);
    }

    /** Fetches every row with a long value in its key. The server's encoding may need a quarter of UTF-8's bytes. */
    private Search byLength(List<TextTuple> keys, String fields, String condition) {
        String among = plan.keyFields(side).stream()
                .map(field -> "octet_length(concat(" + field + ")) > " + MAX_SENT_BYTES / 4)
                .collect(Collectors.joining(" OR ", "(", ")"));
        return byScan(keys, fields, among, condition);
    }

    private Search byScan(List<TextTuple> keys, String fields, String among, String condition) {
        Set<TextTuple> wanted = new HashSet<>(keys);
        return new Search(
                "SELECT " + fields + ", NULL" + plan.from(side) + Sql.where(among, condition),
                row -> wanted.contains(keyOf(row)));
    }

    private TextTuple keyOf(TextTuple row) {
        return row.first(plan.key().size());
    }

    private String keysAlias() {
        return plan.alias().equals(Sql.name("wanted")) ? "wanted_keys" : "wanted";
    }

    /** Text that is hashed as UTF-8 goes in hex, since the server's encoding may not have its letters. */
    private String table(List<TextTuple> keys, Collection<Integer> positions, boolean forHash) {
        StringJoiner columns = new StringJoiner(", ", "(SELECT ", ") " + keysAlias());
        columns.add("generate_series(0, " + (keys.size() - 1) + ") AS place");
        for (int i : positions) {
            List<@Nullable String> values = TextTuple.column(keys, i);
            if (forHash && plan.key().get(i).forms().get(side).hashedAs().equals(ColumnExpression.UTF8)) {
                values = new ArrayList<>(values);
                values.replaceAll((@Nullable String value) ->
                        value == null ? null : "\\x" + Hex.encodeHexString(value.getBytes(UTF_8)));
            }
            columns.add("unnest(" + Sql.array(values) + ") AS k" + i);
        }
        return columns.toString();
    }
}
