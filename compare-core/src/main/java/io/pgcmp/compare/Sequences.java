package io.pgcmp.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.catalog.ServerFacts;
import io.pgcmp.catalog.Tables;
import io.pgcmp.connect.Fields;
import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.connect.Settings;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.model.TableName;
import io.pgcmp.model.TableResult;
import io.pgcmp.plan.TablePlan;
import io.pgcmp.spool.Spool;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the sequences that are behind on side 2, and would hand out used values after a failover. They are reported as
 * the rows of one table.
 */
public final class Sequences {
    public static final String TABLE = "pg_catalog.pg_sequences";

    private static final Layout LAYOUT = new Layout(List.of("sequence"), List.of(), false, List.of("next_value"), null);
    private static final int LOCKS_A_TRANSACTION = 200;

    /** With the tables that own each sequence or draw a default from it, and their partitions. */
    private static final String QUERY = """
            SELECT n.nspname, c.relname, s.seqincrement, ARRAY(
                     SELECT unnest(ARRAY%s)::text FROM (
                       SELECT refobjid FROM pg_depend
                       WHERE classid = 'pg_class'::regclass AND objid = c.oid AND refclassid = 'pg_class'::regclass
                       UNION SELECT adrelid FROM pg_depend JOIN pg_attrdef d ON d.oid = objid
                       WHERE classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = c.oid) owner) AS users
            FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relpersistence <> 't'""".formatted(Tables.TREE.formatted("owner.refobjid"));

    private Sequences() {}

    /** Compares those that go with the request and its tables. */
    public static TableResult compare(
            Sessions sessions, Request request, Pair<ServerFacts> servers, List<TablePlan> plans) {
        return compare(
                sessions,
                Settings.plain(request.get(Options.LOCK_TIMEOUT)),
                new SequenceSelection(request, plans)::covers);
    }

    /** Compares those that are {@code selected}, by their name and the OIDs of the tables that use them on side 1. */
    public static TableResult compare(
            Sessions sessions, Settings settings, java.util.function.BiPredicate<TableName, List<String>> selected) {
        long started = System.nanoTime();
        Map<TableName, Long> steps1 = steps(sessions.side1(), settings, selected);
        Map<TableName, Long> steps2 = steps(sessions.side2(), settings, (name, users) -> steps1.containsKey(name));
        // Side 1 first: a side 2 that is kept in step can only have moved on since.
        Map<TableName, BigInteger> next1 = nextValues(sessions.side1(), settings, steps1);
        Map<TableName, BigInteger> next2 = nextValues(sessions.side2(), settings, steps2);
        List<Difference> behind = new ArrayList<>();
        next1.forEach((name, one) -> {
            BigInteger two = next2.get(name);
            if (two == null || one.compareTo(two) == Long.signum(requireNonNull(steps1.get(name)))) {
                behind.add(new Difference(
                        List.<@Nullable String>of(name.toString()),
                        List.<@Nullable String>of(one.toString()),
                        two == null ? null : List.<@Nullable String>of(two.toString()),
                        two == null ? List.of() : LAYOUT.columns(),
                        true));
            }
        });
        Counts counts = behind.stream().reduce(Counts.ofRows(next1.size(), next2.size()), Counts::plus, Counts::plus);
        List<String> notes = behind.isEmpty()
                ? List.of()
                : List.of("a changed sequence is behind on side 2, and would hand out used values");
        return new TableResult(
                TABLE,
                LAYOUT,
                Method.BLOCKS,
                counts,
                Duration.ofNanos(System.nanoTime() - started),
                List.of(),
                notes,
                null,
                behind);
    }

    private static Map<TableName, Long> steps(
            Session session, Settings settings, java.util.function.BiPredicate<TableName, List<String>> selected) {
        Map<TableName, Long> steps = new TreeMap<>();
        for (Fields row : session.once(settings, QUERY)) {
            TableName name = new TableName(row.text("nspname"), row.text("relname"));
            if (selected.test(name, row.list("users"))) {
                steps.put(name, row.number("seqincrement"));
            }
        }
        return steps;
    }

    /** From the sequences themselves: {@code pg_sequences} shows nothing for one that was restarted and not yet used. */
    private static Map<TableName, BigInteger> nextValues(
            Session session, Settings settings, Map<TableName, Long> steps) {
        Map<TableName, BigInteger> next = new TreeMap<>();
        Spool.inBatches(steps.keySet(), LOCKS_A_TRANSACTION, Long.MAX_VALUE, name -> 0, batch -> {
            String sql = batch.stream()
                    .map(name -> "SELECT last_value + is_called::int * (" + steps.get(name) + ")::numeric AS next FROM "
                            + name.sql() + "; ")
                    .collect(joining());
            List<List<Fields>> values = session.begin(settings, sql + "COMMIT");
            for (int i = 0; i < batch.size(); i++) {
                next.put(batch.get(i), new BigInteger(values.get(i).get(0).text("next")));
            }
        });
        return next;
    }
}
