package io.pgcmp.internal.watch;

import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.KeyReader;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.scan.digest.SmallTableDigest;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.model.Difference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * The few changed keys of several tables, read in one transaction on each side. A table then costs one round trip, where
 * a {@link KeyCheck} takes six. It can only show that a table's keys are equal; the others go one by one.
 */
record KeyBatch(List<KeyWork> works) {
    private static final int MAX_TABLES = 25;
    private static final int MAX_LOCKS_OF_TABLE = 10;
    private static final int MAX_KEYS_OF_TABLE = 1000;

    /** Without a unique key, equal rows are no proof until side 2 has caught up. */
    static boolean takes(KeyWork work) {
        TablePlan plan = work.plan();
        return work.open().isEmpty()
                && work.keys().size() <= MAX_KEYS_OF_TABLE
                && plan.unique()
                && new KeyReader(plan).scannedBytes() == 0
                && SmallTableDigest.locks(plan) <= MAX_LOCKS_OF_TABLE;
    }

    static List<KeyBatch> of(List<KeyWork> works) {
        List<KeyBatch> batches = new ArrayList<>();
        for (List<KeyWork> alike : works.stream()
                .collect(Collectors.groupingBy(work -> work.plan().settings()))
                .values()) {
            for (int start = 0; start < alike.size(); start += MAX_TABLES) {
                batches.add(new KeyBatch(alike.subList(start, Math.min(alike.size(), start + MAX_TABLES))));
            }
        }
        return batches;
    }

    /** Returns those whose keys are all equal. */
    List<KeyWork> equal(SessionSource source) {
        Map<KeyWork, List<Difference>> candidates = new LinkedHashMap<>();
        for (KeyWork work : works) {
            List<Difference> keys = new ArrayList<>();
            StreamedKeys streamed = new StreamedKeys(work.plan());
            work.keys().forEachBatch(batch -> keys.addAll(KeyCheck.candidates(streamed.compared(batch, source))));
            candidates.put(work, keys);
        }
        List<TablePlan> plans = works.stream().map(KeyWork::plan).toList();
        return source.with(sessions -> {
            sessions.each(session -> Snapshots.beginAll(session, plans));
            List<KeyWork> equal = new ArrayList<>();
            candidates.forEach((work, keys) -> {
                AtomicBoolean differs = new AtomicBoolean();
                new KeyReader(work.plan()).compareAgain(sessions, keys, difference -> differs.set(true));
                if (!differs.get()) {
                    equal.add(work);
                }
            });
            sessions.each(Session::commit);
            return equal;
        });
    }
}
