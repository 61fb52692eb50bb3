package io.pgcmp.internal.repair;

import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.RowLayout;
import io.pgcmp.internal.repair.journal.JournalFormat;
import io.pgcmp.internal.repair.journal.JournalWriter;
import io.pgcmp.internal.repair.sql.BatchBisector;
import io.pgcmp.internal.repair.sql.KeyEdits;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.WriteTransaction;
import io.pgcmp.internal.repair.undo.UndoBatch;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.TextTuple;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Writes to side 2. A batch commits only once side 1 is seen to be unchanged and the journal is on disk. */
final class DirectWriter implements RepairWriter {
    private final JournalWriter journal;

    DirectWriter(JournalWriter journal) {
        this.journal = journal;
    }

    @Override
    public Set<KeyRepair> write(
            SessionPair sessions, ColumnMapping mapping, InFlightGuard guard, List<KeyGroup> groups) {
        if (mapping.target().writersLock().isEmpty()) {
            return commit(sessions, mapping, guard, groups);
        }
        // One repair's batches take their turns here, so that --lock-timeout does not limit how long one may take.
        synchronized (this) {
            return commit(sessions, mapping, guard, groups);
        }
    }

    private Set<KeyRepair> commit(
            SessionPair sessions, ColumnMapping mapping, InFlightGuard guard, List<KeyGroup> groups) {
        List<KeyRepair> keyRepairs = KeyGroup.keyRepairs(groups);
        WriteTransaction transaction = new WriteTransaction(sessions.side2(), mapping.target());
        IdentityHashMap<RowEdit, String> made = transaction.write(KeyGroup.edits(groups));
        Set<KeyRepair> changed = new HashSet<>();
        for (KeyRepair keyRepair : keyRepairs) {
            for (KeyRepair.RowRepair rowRepair : keyRepair.rowRepairs()) {
                if (!made.containsKey(rowRepair.edit)) {
                    changed.add(keyRepair);
                }
            }
        }

        // After the writes: the apply worker waits for them, so whatever side 1 commits from now on lands on top.
        changed.addAll(guard.changed(sessions.side1(), keyRepairs));
        if (!changed.isEmpty()) {
            sessions.side2().script("ROLLBACK");
            return changed;
        }
        if (mapping.mayDeviate()) {
            verify(sessions.side2(), mapping.reader(), keyRepairs);
        }
        List<List<KeyEdits>> edits = groups.stream().map(KeyGroup::edits).toList();
        JournalFormat.Batch batch = JournalFormat.Batch.of(mapping.target(), transaction.id(), edits, made);
        if (mapping.target().constraints().mayRefuseOldRows()) {
            new UndoBatch(sessions.side2(), mapping.target()).rehearse(transaction, batch);
        }
        journal.append(batch);
        sessions.side2().commit();
        return Set.of();
    }

    /** Makes sure that each row written came out equal to its row on side 1. */
    private static void verify(Session side2, KeyReader reader, List<KeyRepair> keyRepairs) {
        RowLayout rows = reader.rows();
        Set<TextTuple> keys = new HashSet<>();
        Set<TextTuple> wanted = new HashSet<>();
        for (KeyRepair keyRepair : keyRepairs) {
            for (KeyRepair.RowRepair rowRepair : keyRepair.rowRepairs()) {
                TextTuple row1 = rowRepair.row1;
                if (row1 != null) {
                    keys.add(keyRepair.key());
                    wanted.add(rows.compared(row1));
                }
            }
        }
        reader.read(side2, keys, List.of(), (row, selected) -> wanted.remove(rows.compared(row)));
        if (!wanted.isEmpty()) {
            throw new BatchBisector.Refusal("a generated column or a trigger on side 2 makes the row differ again");
        }
    }

    @Override
    public void run(Session side2, SessionSettings settings, String sql) {
        side2.begin("READ WRITE", settings, sql + "; COMMIT");
    }
}
