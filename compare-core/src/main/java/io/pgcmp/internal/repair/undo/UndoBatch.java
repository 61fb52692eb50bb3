package io.pgcmp.internal.repair.undo;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.repair.journal.JournalFormat;
import io.pgcmp.internal.repair.sql.BatchBisector;
import io.pgcmp.internal.repair.sql.GuardedStatements;
import io.pgcmp.internal.repair.sql.KeyEdits;
import io.pgcmp.internal.repair.sql.RowDigests;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.repair.sql.ValuesList;
import io.pgcmp.internal.repair.sql.WriteTransaction;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.repair.Written;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts back one batch of a journal: each key whose rows are still as the repair left them. */
public final class UndoBatch {
    private static final String CHANGED = "it has changed since the repair";

    private record KeyReversal(JournalFormat.Key key, KeyEdits edits) {}

    private final Session session;
    private final TargetTable target;

    private final Set<String> stored;
    private final Set<String> updatable;
    private final int[] placesInKey;

    public UndoBatch(Session session, TargetTable target) {
        this.session = session;
        this.target = target;

        stored = Set.copyOf(TargetTable.stored(target.columns()));
        updatable = stored.stream()
                .filter(name -> !target.constraints().identities().contains(name))
                .collect(Collectors.toSet());
        placesInKey = target.names().stream().mapToInt(target.key()::indexOf).toArray();
    }

    /** Tells {@code planned} what it is about to write for a key. That key may still be left alone afterwards. */
    void run(
            List<JournalFormat.Key> keys,
            boolean apply,
            BiConsumer<JournalFormat.Key, Written> planned,
            BiConsumer<JournalFormat.Key, String> leftAlone) {
        session.begin(target.settings(), target.planning());
        Iterator<RowDigests> present = present(keys);
        session.commit();
        Map<Integer, List<KeyReversal>> groups = new LinkedHashMap<>();
        for (JournalFormat.Key key : keys) {
            RowDigests now = present.next();
            if (now.sum() == key.before().sum()) {
                continue;
            }
            if (now.sum() == sumAfter(key)) {
                KeyEdits edits = reverse(key, now);
                groups.computeIfAbsent(key.group(), group -> new ArrayList<>(1)).add(new KeyReversal(key, edits));
                planned.accept(key, KeyEdits.count(List.of(edits)));
            } else {
                leftAlone.accept(key, CHANGED);
            }
        }
        if (apply) {
            BiConsumer<List<KeyReversal>, PgcmpException> refused =
                    (group, failure) -> group.forEach(reversal -> leftAlone.accept(reversal.key, failure.getMessage()));
            new BatchBisector().run(session, List.copyOf(groups.values()), this::write, refused);
        }
    }

    /**
     * Takes back a batch that has yet to commit, and rolls that back again.
     *
     * @throws BatchBisector.Refusal if side 2 would not take one of the old rows
     */
    public void rehearse(WriteTransaction transaction, JournalFormat.Batch batch) {
        List<JournalFormat.Key> keys = batch.keys();
        session.script("SAVEPOINT rehearsal");
        try {
            Iterator<RowDigests> present = BatchBisector.refusable(() -> present(keys));
            transaction.write(
                    keys.stream().map(key -> reverse(key, present.next())).toList());
        } catch (BatchBisector.Refusal refusal) {
            throw refusal.remarking("undo could not put the old row back");
        }
        session.script("ROLLBACK TO rehearsal");
    }

    private void write(List<List<KeyReversal>> groups) {
        List<KeyReversal> reversals = groups.stream().flatMap(List::stream).toList();
        List<KeyEdits> edits = reversals.stream().map(KeyReversal::edits).toList();
        IdentityHashMap<RowEdit, String> made = new WriteTransaction(session, target).write(edits);
        if (made.size() < KeyEdits.count(edits).total()) {
            throw new BatchBisector.Refusal(CHANGED);
        }
        // Only a trigger or a rule can leave other rows than a statement returns.
        List<JournalFormat.Key> keys = reversals.stream().map(KeyReversal::key).toList();
        Iterator<RowDigests> present = target.constraints().reacts() ? present(keys) : null;
        for (KeyReversal reversal : reversals) {
            long sum = present != null ? present.next().sum() : sumAfter(reversal.edits, made);
            if (sum != reversal.key.before().sum()) {
                throw new BatchBisector.Refusal("a trigger or a generated column keeps it from being as it was");
            }
        }
        session.commit();
    }

    private KeyEdits reverse(JournalFormat.Key key, RowDigests present) {
        return new KeyEdits(
                present, key.rows().stream().map(row -> reverse(key, row)).toList());
    }

    private RowEdit reverse(JournalFormat.Key key, JournalFormat.Row row) {
        TextTuple old = row.old();
        if (old == null) {
            return new RowEdit(RowEdit.Operation.DELETE, Set.of(), key.key().select(placesInKey), row.now(), null);
        }
        return new RowEdit(
                row.action() == RowEdit.Operation.DELETE ? RowEdit.Operation.INSERT : row.action(),
                row.action() == RowEdit.Operation.UPDATE ? updatable : stored,
                old,
                row.now(),
                null);
    }

    /** For each key, the digests of the rows that it has in the open transaction. */
    private Iterator<RowDigests> present(List<JournalFormat.Key> keys) {
        List<RowDigests> present = new ArrayList<>();
        keys.forEach(key -> present.add(new RowDigests()));
        List<TextTuple> values = keys.stream().map(JournalFormat.Key::key).toList();
        ValuesList valuesList = new ValuesList(keys.size());
        for (int i = 0; i < target.key().size(); i++) {
            valuesList.add(target.key().get(i), TextTuple.column(values, i));
        }
        String sql = "WITH " + valuesList.compact(session) + " " + new GuardedStatements(target).present();
        session.forEachRow(sql, row -> {
            int place = Integer.parseInt(requireNonNull(row.get(0))) - 1;
            present.get(place).add(Long.parseLong(requireNonNull(row.get(1))));
        });
        return present.iterator();
    }

    private static long sumAfter(JournalFormat.Key key) {
        long sum = key.before().sum();
        for (JournalFormat.Row row : key.rows()) {
            sum += term(row.now()) - term(row.was());
        }
        return sum;
    }

    private static long sumAfter(KeyEdits key, IdentityHashMap<RowEdit, String> made) {
        long sum = key.present().sum();
        for (RowEdit edit : key.edits()) {
            sum += term(edit.kind() == RowEdit.Operation.DELETE ? null : made.get(edit)) - term(edit.was());
        }
        return sum;
    }

    private static long term(@Nullable String digest) {
        return digest == null ? 0 : RowDigests.mixed(Long.parseLong(digest));
    }
}
