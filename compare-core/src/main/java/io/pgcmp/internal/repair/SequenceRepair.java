package io.pgcmp.internal.repair;

import io.pgcmp.internal.check.SequenceNames;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Moves side 2's sequences forward to where side 1's are now, or a margin beyond. None is ever moved back, not by undo
 * either.
 *
 * @param margin how many more values side 1 is to be able to hand out before it overtakes side 2
 */
record SequenceRepair(RepairWriter writer, SessionSettings settings, SequenceNames names, int margin) {
    private static final String FIND = """
            SELECT nspname, relname, seqincrement, seqmin, seqmax
            FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE c.oid = to_regclass(%s)""";

    private record SequenceRange(TableName name, long step, long min, long max) {
        static SequenceRange of(ResultRow row) {
            TableName name = new TableName(row.text("nspname"), row.text("relname"));
            return new SequenceRange(name, row.number("seqincrement"), row.number("seqmin"), row.number("seqmax"));
        }

        String next() {
            return "last_value + is_called::int * (" + step + ")::numeric";
        }
    }

    /** Returns why the sequence of this name cannot be moved, if it cannot. */
    Optional<String> move(SessionPair sessions, String name) {
        SequenceRange one = find(sessions.side1(), name);
        SequenceRange two = one == null
                ? null
                : find(sessions.side2(), names.onSide2(one.name).sql());
        if (one == null || two == null) {
            return Optional.of("the sequence exists on one side only");
        }

        if (Long.signum(one.step) != Long.signum(two.step)) {
            return Optional.of("the sequence counts the other way on side 2");
        }
        ResultRow state = sessions.side1()
                .once(settings, "SELECT last_value, is_called, " + one.next() + " AS next FROM " + one.name.sql())
                .get(0);
        BigInteger next = new BigInteger(state.text("next"))
                .add(BigInteger.valueOf(one.step).multiply(BigInteger.valueOf(margin)));
        // At the end of its range, side 1's next value is not valid. So where the steps agree, its last value is set,
        // as used.
        boolean used = state.flag("is_called") && one.step == two.step && margin == 0;
        BigInteger value = used ? new BigInteger(state.text("last_value")) : next;
        if (value.compareTo(BigInteger.valueOf(two.min)) < 0 || value.compareTo(BigInteger.valueOf(two.max)) > 0) {
            return Optional.of("side 1's value" + (margin == 0 ? "" : " plus the margin")
                    + " is outside the sequence's range on side 2");
        }
        String sql = "SELECT setval(" + Sql.literal(two.name.sql()) + ", " + Sql.literal(value.toString()) + ", " + used
                + ") FROM " + two.name.sql() + " WHERE " + two.next() + (two.step > 0 ? " < " : " > ")
                + Sql.literal(next.toString()) + "::numeric";
        writer.run(sessions.side2(), settings, sql);
        return Optional.empty();
    }

    private @Nullable SequenceRange find(Session session, String name) {
        List<ResultRow> found = session.once(settings, FIND.formatted(Sql.literal(name)));
        return found.isEmpty() ? null : SequenceRange.of(found.get(0));
    }
}
