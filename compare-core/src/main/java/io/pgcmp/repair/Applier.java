package io.pgcmp.repair;

import io.pgcmp.compare.Lookup;
import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.connect.Settings;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Texts;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Writes to side 2. A batch commits only once side 1 is seen not to have moved and the journal is on disk. */
final class Applier implements Outlet {
    private final Journal journal;

    Applier(Journal journal) {
        this.journal = journal;
    }

    @Override
    public Set<Sighting> write(Sessions sessions, Mapping mapping, Standstill standstill, List<Group> groups) {
        if (mapping.destination().writersLock().isEmpty()) {
            return commit(sessions, mapping, standstill, groups);
        }
        // One repair's batches take their turns here, so that --lock-timeout does not limit how long one may take.
        synchronized (this) {
            return commit(sessions, mapping, standstill, groups);
        }
    }

    private Set<Sighting> commit(Sessions sessions, Mapping mapping, Standstill standstill, List<Group> groups) {
        List<Sighting> sightings = Group.sightings(groups);
        Transaction transaction = new Transaction(sessions.side2(), mapping.destination());
        IdentityHashMap<Edit, String> made = transaction.write(Group.edits(groups));
        Set<Sighting> outdated = new HashSet<>();
        for (Sighting sighting : sightings) {
            for (Sighting.Mend mend : sighting.mends()) {
                if (!made.containsKey(mend.edit)) {
                    outdated.add(sighting);
                }
            }
        }

        // After the writes: the apply worker waits for them, so whatever side 1 commits from now on lands on top.
        outdated.addAll(standstill.moved(sessions.side1(), sightings));
        if (!outdated.isEmpty()) {
            sessions.side2().script("ROLLBACK");
            return outdated;
        }
        if (mapping.mayDeviate()) {
            verify(sessions.side2(), mapping.lookup(), sightings);
        }
        List<List<KeyEdits>> edits = groups.stream().map(Group::edits).toList();
        JournalFormat.Batch batch = JournalFormat.Batch.of(mapping.destination(), transaction.id(), edits, made);
        if (mapping.destination().traits().mayRefuseOldRows()) {
            new Reversal(sessions.side2(), mapping.destination(), true, (key, reason) -> {})
                    .rehearse(transaction, batch);
        }
        journal.append(batch);
        sessions.side2().commit();
        return Set.of();
    }

    /** Makes sure that each row written came out equal to its row on side 1. */
    private static void verify(Session side2, Lookup lookup, List<Sighting> sightings) {
        Set<Texts> keys = new HashSet<>();
        Set<Texts> wanted = new HashSet<>();
        for (Sighting sighting : sightings) {
            for (Sighting.Mend mend : sighting.mends()) {
                Texts row1 = mend.row1;
                if (row1 != null) {
                    keys.add(sighting.key());
                    wanted.add(lookup.rows().compared(row1));
                }
            }
        }
        lookup.read(
                side2,
                keys,
                List.of(),
                (row, selected) -> wanted.remove(lookup.rows().compared(row)));
        if (!wanted.isEmpty()) {
            throw new Halving.Refusal(
                    new PgcmpException("a generated column or a trigger on side 2 makes the row differ again"));
        }
    }

    @Override
    public void run(Session side2, Settings settings, String sql) {
        side2.begin("READ WRITE", settings, sql + "; COMMIT");
    }
}
