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
    record Group(List<RepairOrder.Candidate> candidates, List<KeyRepair> keyRepairs, List<KeyEdits> edits) {
        static List<KeyRepair> keyRepairs(List<Group> groups) {
            List<KeyRepair> all = new ArrayList<>(groups.size());
            groups.forEach(group -> all.addAll(group.keyRepairs));
            return all;
        }

        static List<KeyEdits> edits(List<Group> groups) {
            List<KeyEdits> all = new ArrayList<>(groups.size());
            groups.forEach(group -> all.addAll(group.edits));
            return all;
        }

        void add(KeyRepair keyRepair) {
            keyRepairs.add(keyRepair);
            edits.add(keyRepair.edits());
        }

        boolean has(Predicate<KeyRepair> wanted) {
            for (KeyRepair keyRepair : keyRepairs) {
                if (wanted.test(keyRepair)) {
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
    Set<KeyRepair> write(SessionPair sessions, ColumnMapping mapping, InFlightGuard inFlightGuard, List<Group> groups);

    /** Takes a statement that cannot be undone. */
    void run(Session side2, SessionSettings settings, String sql);
}
