package io.pgcmp.repair;

import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.connect.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Where a repair's edits go: to side 2 and a journal, or into a script. */
interface Outlet {
    /** The keys that are written together or not at all, with the candidates that they came from. */
    record Group(List<Order.Candidate> candidates, List<Sighting> sightings, List<KeyEdits> edits) {
        static List<Sighting> sightings(List<Group> groups) {
            List<Sighting> all = new ArrayList<>(groups.size());
            groups.forEach(group -> all.addAll(group.sightings));
            return all;
        }

        static List<KeyEdits> edits(List<Group> groups) {
            List<KeyEdits> all = new ArrayList<>(groups.size());
            groups.forEach(group -> all.addAll(group.edits));
            return all;
        }

        void add(Sighting sighting) {
            sightings.add(sighting);
            edits.add(sighting.edits());
        }

        boolean has(Predicate<Sighting> wanted) {
            for (Sighting sighting : sightings) {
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
     * @throws Halving.Refusal if side 2 refuses a row
     */
    Set<Sighting> write(Sessions sessions, Mapping mapping, Standstill standstill, List<Group> groups);

    /** Takes a statement that cannot be undone. */
    void run(Session side2, Settings settings, String sql);
}
