package io.pgcmp.internal.repair;

import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import java.util.List;
import java.util.Set;

/** Where a repair's edits go: to side 2 and a journal, or into a script. */
interface RepairWriter {

    /**
     * Writes all the groups, or none.
     *
     * @return the keys that have changed since they were read; if there are any, nothing was written
     * @throws BatchBisector.Refusal if side 2 refuses a row
     */
    Set<KeyRepair> write(SessionPair sessions, ColumnMapping mapping, InFlightGuard guard, List<KeyGroup> groups);

    /** Takes a statement that cannot be undone. */
    void run(Session side2, SessionSettings settings, String sql);
}
