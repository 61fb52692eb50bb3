package io.pgcmp.internal.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.io.Spool;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the sequences that are missing or behind on side 2. */
final class SequenceCheck {
    private static final int MAX_LOCKS_PER_TRANSACTION = 200;

    /** With the tables that own each sequence or draw a default from it, and their partitions. */
    private static final String QUERY = """
            SELECT n.nspname, c.relname, s.seqincrement, s.seqcache, ARRAY(
                     SELECT unnest(ARRAY%s)::text FROM (
                       SELECT refobjid FROM pg_depend
                       WHERE classid = 'pg_class'::regclass AND objid = c.oid AND refclassid = 'pg_class'::regclass
                       UNION SELECT (SELECT adrelid FROM pg_attrdef WHERE oid = objid)
                       FROM (SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid OFFSET 0) d
                       WHERE classid = 'pg_attrdef'::regclass) owner) AS users,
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
    private record SequenceDefinition(long step, long cache, List<String> tableOids, boolean internal) {}

    /** On a primary the two are the same. A standby's primary is somewhere between them. */
    private record NextValue(BigInteger shown, BigInteger earliest) {
        NextValue after(int values, long step) {
            BigInteger distance = BigInteger.valueOf(step).multiply(BigInteger.valueOf(values));
            return new NextValue(shown.add(distance), earliest.add(distance));
        }
    }

    /**
     * @param counts how many sequences were read on each side
     * @param leftOut those that belong to extensions
     */
    record SequenceComparison(Pair<Integer> counts, List<BehindSequence> behind, List<TableName> leftOut) {
        List<Note> notes() {
            List<Note> notes = new ArrayList<>();
            if (behind.stream().anyMatch(BehindSequence::certain)) {
                notes.add(Note.Code.SEQUENCE_BEHIND.note(
                        "a changed sequence is behind on side 2, and would hand out used values"));
            }
            if (!behind.stream().allMatch(BehindSequence::certain)) {
                notes.add(
                        Note.Code.UNSETTLED.note(
                                "a standby shows a sequence ahead of its primary, so only the primaries can settle those that are close"));
            }
            if (!leftOut.isEmpty()) {
                notes.add(Note.Code.LEFT_OUT.note("sequences of extensions are left out: "
                        + leftOut.stream().map(TableName::toString).collect(joining(", "))));
            }
            return notes;
        }
    }

    private SequenceCheck() {}

    static SequenceComparison compare(
            SessionPair sessions, ComparisonPlan plan, RunSettings run, SequenceSelection selection) {
        SessionSettings settings = SessionSettings.plain(run.lockTimeout());
        Map<TableName, SequenceDefinition> selected = new TreeMap<>();
        List<TableName> leftOut = new ArrayList<>();
        definitions(sessions.side1(), settings).forEach((name, sequence) -> {
            if (!selection.covers().test(name, sequence.tableOids())) {
                return;
            }
            if (sequence.internal() && !selection.selectsAny(sequence.tableOids())) {
                leftOut.add(name);
            } else {
                selected.put(name, sequence);
            }
        });
        SequenceNames names = new SequenceNames(sessions, settings, plan.names());
        if (plan.servers().map(ServerFacts::instance).same()
                && (plan.names().rules().isEmpty()
                        || selected.keySet().stream()
                                .anyMatch(name -> names.onSide2(name).equals(name)))) {
            throw new PgcmpException("both sides are the same database");
        }
        Map<TableName, SequenceDefinition> onSide2 = definitions(sessions.side2(), settings);
        onSide2.keySet()
                .retainAll(selected.keySet().stream().map(names::onSide2).collect(Collectors.toSet()));
        // Side 1 first: a side 2 that is kept in step can only have moved on since.
        Map<TableName, NextValue> next1 = nextValues(sessions.side1(), settings, selected);
        Map<TableName, NextValue> next2 = nextValues(sessions.side2(), settings, onSide2);
        next1.replaceAll((name, next) -> next.after(
                run.sequenceMargin(), requireNonNull(selected.get(name)).step()));
        // A standby that takes over from its own primary goes on from the values that it shows.
        boolean physical = plan.servers().map(ServerFacts::identity).same()
                && plan.plans().stream()
                        .allMatch(table -> table.replication().subscriptions().isEmpty());
        List<BehindSequence> behind = new ArrayList<>();
        next1.forEach((name, one) -> {
            NextValue two = next2.get(names.onSide2(name));
            int ahead = Long.signum(requireNonNull(selected.get(name)).step());
            boolean certain = two == null || one.earliest().compareTo(two.shown()) == ahead;
            if (certain || (two != null && !physical && one.shown().compareTo(two.earliest()) == ahead)) {
                behind.add(new BehindSequence(name, one.shown(), two == null ? null : two.shown(), certain));
            }
        });
        return new SequenceComparison(new Pair<>(next1.size(), next2.size()), behind, leftOut);
    }

    private static Map<TableName, SequenceDefinition> definitions(Session session, SessionSettings settings) {
        Map<TableName, SequenceDefinition> definitions = new TreeMap<>();
        for (ResultRow row : session.once(settings, QUERY)) {
            definitions.put(
                    new TableName(row.text("nspname"), row.text("relname")),
                    new SequenceDefinition(
                            row.number("seqincrement"),
                            row.number("seqcache"),
                            row.list("users"),
                            row.flag("internal")));
        }
        return definitions;
    }

    /** From the sequences themselves: {@code pg_sequences} shows nothing for one that was restarted and not yet used. */
    private static Map<TableName, NextValue> nextValues(
            Session session, SessionSettings settings, Map<TableName, SequenceDefinition> definitions) {
        Map<TableName, NextValue> next = new TreeMap<>();
        Spool.inBatches(definitions.entrySet(), MAX_LOCKS_PER_TRANSACTION, Long.MAX_VALUE, each -> 0, batch -> {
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
