package io.pgcmp.internal.repair;

import io.pgcmp.internal.repair.sql.KeyEdits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The keys that are written together or not at all, with the candidates that they came from. */
record KeyGroup(List<RepairCandidate> candidates, List<KeyRepair> keyRepairs, List<KeyEdits> edits) {
    static List<KeyRepair> keyRepairs(List<KeyGroup> groups) {
        List<KeyRepair> all = new ArrayList<>(groups.size());
        groups.forEach(group -> all.addAll(group.keyRepairs));
        return all;
    }

    static List<KeyEdits> edits(List<KeyGroup> groups) {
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
