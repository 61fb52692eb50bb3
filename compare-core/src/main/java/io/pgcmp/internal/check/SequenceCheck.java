package io.pgcmp.internal.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.Note;
import io.pgcmp.model.Options;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import io.pgcmp.model.TableResult;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the sequences that are behind on side 2, and would hand out used values after a failover. They are reported as
 * the rows of one table.
 */
public final class SequenceCheck {
    public static final String TABLE = "pg_catalog.pg_sequences";

    private static final Layout LAYOUT = new Layout(List.of("sequence"), List.of(), false, List.of("next_value"), null);
    private static final int LOCKS_A_TRANSACTION = 200;

    /** With the tables that own each sequence or draw a default from it, and their partitions. */
    private static final String QUERY = """
            SELECT n.nspname, c.relname, s.seqincrement, s.seqcache, ARRAY(
                     SELECT unnest(ARRAY%s)::text FROM (
                       SELECT refobjid FROM pg_depend
                       WHERE classid = 'pg_class'::regclass AND objid = c.oid AND refclassid = 'pg_class'::regclass
                       UNION SELECT adrelid FROM pg_depend JOIN pg_attrdef d ON d.oid = objid
                       WHERE classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass AND refobjid = c.oid) owner) AS users,
                   EXISTS (SELECT FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
                           WHERE d.classid = 'pg_class'::regclass AND d.deptype = 'e' AND d.objid = c.oid
                             AND c.oid <> ALL (coalesce(e.extconfig, '{}'))) AS internal
            FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relpersistence <> 't'""".formatted(TableReader.TREE.formatted("owner.refobjid"));

    /** A primary logs a sequence 32 values and its cache ahead, and what is logged is all that a standby knows. */
    private static final String NEXT_VALUE = """
            SELECT shown, shown - (is_called AND pg_is_in_recovery())::int * (32 + %2$s::numeric) * (%1$s) AS earliest
            FROM (SELECT is_called, last_value + is_called::int * (%1$s)::numeric AS shown FROM %3$s) state;
            """;

    /** @param internal whether it belongs to an extension that does not have pg_dump dump it */
    private record Definition(long step, long cache, List<String> users, boolean internal) {}

    /** On a primary the two are the same. A standby's primary is somewhere between them. */
    private record NextValue(BigInteger shown, BigInteger earliest) {}

    private SequenceCheck() {}

    /** Compares those that go with the request and its tables. */
    public static TableResult compare(
            SessionPair sessions, Request request, Pair<ServerFacts> servers, List<TablePlan> plans) {
        Stopwatch stopwatch = Stopwatch.start();
        SessionSettings settings = SessionSettings.plain(request.get(Options.LOCK_TIMEOUT));
        SequenceSelection selection = new SequenceSelection(request, plans);
        Map<TableName, Definition> selected = definitions(sessions.side1(), settings);
        selected.entrySet()
                .removeIf(
                        each -> !selection.covers(each.getKey(), each.getValue().users()));
        List<TableName> leftOut = selected.entrySet().stream()
                .filter(each -> each.getValue().internal()
                        && !selection.selectsAny(each.getValue().users()))
                .map(Map.Entry::getKey)
                .toList();
        leftOut.forEach(selected::remove);
        Map<TableName, Definition> partners = definitions(sessions.side2(), settings);
        partners.keySet().retainAll(selected.keySet());
        // Side 1 first: a side 2 that is kept in step can only have moved on since.
        Map<TableName, NextValue> next1 = nextValues(sessions.side1(), settings, selected);
        Map<TableName, NextValue> next2 = nextValues(sessions.side2(), settings, partners);
        // A standby that takes over from its own primary goes on from the values that it shows.
        boolean physical = servers.map(ServerFacts::identity).same()
                && plans.stream()
                        .allMatch(plan -> plan.replication().subscriptions().isEmpty());
        List<Difference> behind = new ArrayList<>();
        next1.forEach((name, one) -> {
            NextValue two = next2.get(name);
            int ahead = Long.signum(requireNonNull(selected.get(name)).step());
            boolean certain = two == null || one.earliest().compareTo(two.shown()) == ahead;
            if (certain || (two != null && !physical && one.shown().compareTo(two.earliest()) == ahead)) {
                behind.add(new Difference(
                        List.<@Nullable String>of(name.toString()),
                        List.<@Nullable String>of(one.shown().toString()),
                        two == null
                                ? null
                                : List.<@Nullable String>of(two.shown().toString()),
                        two == null ? List.of() : LAYOUT.columns(),
                        certain));
            }
        });
        Counts counts = behind.stream().reduce(Counts.ofRows(next1.size(), next2.size()), Counts::plus, Counts::plus);
        List<Note> notes = new ArrayList<>();
        if (counts.confirmed() > 0) {
            notes.add(Note.Code.SEQUENCE_BEHIND.note(
                    "a changed sequence is behind on side 2, and would hand out used values"));
        }
        if (counts.unsettled() > 0) {
            notes.add(
                    Note.Code.UNSETTLED.note(
                            "a standby shows a sequence ahead of its primary, so only the primaries can settle those that are close"));
        }
        if (!leftOut.isEmpty()) {
            notes.add(Note.Code.LEFT_OUT.note("sequences of extensions are left out: "
                    + leftOut.stream().map(TableName::toString).collect(joining(", "))));
        }
        return new TableResult(
                TABLE, LAYOUT, Method.BLOCKS, counts, stopwatch.elapsed(), List.of(), notes, null, behind);
    }

    private static Map<TableName, Definition> definitions(Session session, SessionSettings settings) {
        Map<TableName, Definition> definitions = new TreeMap<>();
        for (ResultRow row : session.once(settings, QUERY)) {
            definitions.put(
                    new TableName(row.text("nspname"), row.text("relname")),
                    new Definition(
                            row.number("seqincrement"),
                            row.number("seqcache"),
                            row.list("users"),
                            row.flag("internal")));
        }
        return definitions;
    }

    /** From the sequences themselves: {@code pg_sequences} shows nothing for one that was restarted and not yet used. */
    private static Map<TableName, NextValue> nextValues(
            Session session, SessionSettings settings, Map<TableName, Definition> definitions) {
        Map<TableName, NextValue> next = new TreeMap<>();
        Spool.inBatches(definitions.entrySet(), LOCKS_A_TRANSACTION, Long.MAX_VALUE, each -> 0, batch -> {
            String sql = batch.stream()
                    .map(each -> NEXT_VALUE.formatted(
                            each.getValue().step(),
                            each.getValue().cache(),
                            each.getKey().sql()))
                    .collect(joining());
            List<List<ResultRow>> values = session.begin(settings, sql + "COMMIT");
            for (int i = 0; i < batch.size(); i++) {
                ResultRow row = values.get(i).get(0);
                next.put(
                        batch.get(i).getKey(),
                        new NextValue(new BigInteger(row.text("shown")), new BigInteger(row.text("earliest"))));
            }
        });
        return next;
    }
}
