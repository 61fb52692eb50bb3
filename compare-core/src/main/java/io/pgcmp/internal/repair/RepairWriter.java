package io.pgcmp.internal.repair;

import io.pgcmp.internal.repair.sql.KeyEdits;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Where a repair's edits go: to side 2 and a journal, or into a script. */
interface RepairWriter {
    /** The keys that are written together or not at all, with the candidates that they came from. */
    record Group(List<RepairOrder.Candidate> candidates, List<KeyRepair> sightings, List<KeyEdits> edits) {
        static List<KeyRepair> sightings(List<Group> groups) {
            List<KeyRepair> all = new ArrayList<>(groups.size());
            groups.forEach(group -> all.addAll(group.sightings));
            return all;
        }

        static List<KeyEdits> edits(List<Group> groups) {
            List<KeyEdits> all = new ArrayList<>(groups.size());
            groups.forEach(group -> all.addAll(group.edits));
            return all;
        }

        void add(KeyRepair sighting) {
            sightings.add(sighting);
            edits.add(sighting.edits());
        }

        boolean has(Predicate<KeyRepair> wanted) {
            for (KeyRepair sighting : sightings) {
                if (wanted.test(sighting)) {
                    return true;
                }
            }
            return false;
        }
    }

    /**
     * Writes all the groups, or none.
     *
     * @return the sightings that turned out to be outdated; if there are any, nothing was written
     * @throws BatchBisector.Refusal if side 2 refuses a row
     */
    Set<KeyRepair> write(SessionPair sessions, ColumnMapping mapping, InFlightGuard standstill, List<Group> groups);

    /** Takes a statement that cannot be undone. */
    void run(Session side2, SessionSettings settings, String sql);
}
