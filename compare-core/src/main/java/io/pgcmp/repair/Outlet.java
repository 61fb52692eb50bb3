package io.pgcmp.repair;

import io.pgcmp.connect.Session;
import io.pgcmp.connect.Sessions;
import io.pgcmp.connect.Settings;
import java.util.List;
import java.util.Set;

/** Where a repair's edits go: to side 2 and a journal, or into a script. */
interface Outlet {
    /** The keys that are written together or not at all, with the candidates that they came from. */
    record Group(List<Order.Candidate> candidates, List<Sighting> sightings) {
        static List<Sighting> sightings(List<Group> groups) {
            return groups.stream().flatMap(group -> group.sightings.stream()).toList();
        }

        List<KeyEdits> edits() {
            return sightings.stream().map(Sighting::edits).toList();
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
