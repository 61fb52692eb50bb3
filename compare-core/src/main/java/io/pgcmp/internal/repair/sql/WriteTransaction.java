package io.pgcmp.internal.repair.sql;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.PgcmpException;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One batch's writes to side 2. The caller commits it or rolls it back. */
public final class WriteTransaction {
    public static final String CORRUPT = "a unique index on side 2 is corrupt: it holds the row's key more than once";

    /** Well under {@code deadlock_timeout}, so that in a deadlock it is pgcmp that yields, not the apply worker. */
    private static final String ROW_LOCK_TIMEOUT = "SET LOCAL lock_timeout = 100";

    private static final String OUTCOME = """
             SELECT (SELECT string_agg(pgcmp_row::text, ' ') FROM passed) AS rows,
                    (SELECT string_agg(digest, ' ') FROM written) AS digests""";

    private final Session session;
    private final TargetTable target;
    private final long id;

    public WriteTransaction(Session session, TargetTable target) {
        this.session = session;
        this.target = target;
        Table table = target.table();
        String fingerprint =
                TableReader.DEFINITION.formatted(Sql.literal(table.name().sql()) + "::regclass");
        ResultRow begun;
        try {
            List<List<ResultRow>> results = session.begin(
                    "ISOLATION LEVEL READ COMMITTED READ WRITE",
                    target.settings(),
                    target.writersLock().map(sql -> sql + "; ").orElse("") + target.preparation() + "; "
                            + ROW_LOCK_TIMEOUT + "; SELECT txid_current() AS id, " + fingerprint
                            + " AS fingerprint");
            begun = results.get(results.size() - 1).get(0);
        } catch (PgcmpException e) {
            throw !BatchBisector.isLock(e)
                    ? e
                    : new PgcmpException("could not lock table \"" + table.name() + "\" on side 2 for writing", e)
                            .detail("DDL, or another repair or undo, is at work on it.")
                            .hint("Try again later, or raise --lock-timeout.");
        }
        if (!begun.text("fingerprint").equals(table.fingerprint())) {
            throw new PgcmpException("table \"" + table.name() + "\" was altered on side 2 during the run");
        }
        id = begun.number("id");
    }

    public long id() {
        return id;
    }

    /**
     * Makes the edits whose guards hold, and returns the digest that each of those left.
     *
     * @throws BatchBisector.Refusal if side 2 refuses one
     */
    public IdentityHashMap<RowEdit, String> write(List<KeyEdits> keys) {
        GuardedStatements statements = new GuardedStatements(target);
        IdentityHashMap<RowEdit, String> made = new IdentityHashMap<>(keys.size());
        for (EditStatement step : EditStatement.of(target, keys)) {
            ResultRow outcome = BatchBisector.refusable(() -> session.one(
                    "WITH " + statements.valuesList(step).compact(session) + ", " + statements.write(step) + OUTCOME));
            List<String> rows = words(outcome.optional("rows"));
            List<String> digests = words(outcome.optional("digests"));
            if (rows.size() != digests.size()) {
                throw new BatchBisector.Refusal("a trigger on side 2 discarded the row");
            }
            for (int i = 0; i < rows.size(); i++) {
                if (made.put(step.edits().get(Integer.parseInt(rows.get(i)) - 1), digests.get(i)) != null) {
                    throw new BatchBisector.Refusal(CORRUPT);
                }
            }
        }
        target.deferredChecks().forEach(sql -> BatchBisector.refusable(() -> session.script(sql)));
        return made;
    }

    private static List<String> words(@Nullable String text) {
        return text == null ? List.of() : Arrays.asList(text.split(" ", -1));
    }
}
