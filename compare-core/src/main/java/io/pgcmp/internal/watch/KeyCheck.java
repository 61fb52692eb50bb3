package io.pgcmp.internal.watch;

import io.pgcmp.internal.io.DifferenceSpool;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.ScanProgress;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.settle.Settler;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Note;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Reads some keys of a table on both sides, with the code that settles a comparison's candidates.
 *
 * <p>That code also clears a key whose rows differ but are moving. This is safe here: a write between two reads comes
 * later in its stream, so the key is checked again, and at last with both sides at rest. For the same reason a row
 * that has moved to another key need not be followed.
 */
record KeyCheck(RunContext context, TablePlan plan, SessionSource source) {

    /** The same context with a temporary file and a progress of its own, so that a long run's do not grow. */
    static RunContext apart(RunContext context, TempFile tempFile, ScanProgress progress) {
        return new RunContext(
                context.settings(), context.sessionPool(), tempFile, context.throttle(), progress, context.listener());
    }

    /** The confirmed and the unsettled differences under these keys, in the context's temporary file. */
    Settler.SettleOutcome run(Collection<TextTuple> keys) {
        return settle(context, candidates(keys));
    }

    /**
     * The table's differences after a check of the changed keys. The others stay as they are, unless {@code all} is
     * set. The caller closes both values.
     */
    OpenDifferences update(OpenDifferences before, ChangedKeys changed, boolean all) {
        StreamedKeys streamed = new StreamedKeys(plan);
        Deque<OpenDifferences> latest = new ArrayDeque<>();
        try {
            changed.forEachBatch(batch -> {
                OpenDifferences open = latest.isEmpty() ? before : latest.getLast();
                latest.add(update(open, streamed.compared(batch, source), all && latest.isEmpty()));
                if (latest.size() > 1) {
                    latest.removeFirst().close();
                }
            });
            return latest.removeLast();
        } finally {
            latest.forEach(OpenDifferences::close);
        }
    }

    private OpenDifferences update(OpenDifferences before, Set<TextTuple> keys, boolean all) {
        try (TempFile tempFile = new TempFile()) {
            DifferenceSpool candidates = new DifferenceSpool(tempFile);
            candidates(keys).forEach(candidates::add);
            DifferenceSpool kept = new DifferenceSpool(tempFile);
            before.except(keys).forEach(all ? candidates::add : kept::add);
            keys.clear(); // Many tables may wait for side 2 at once, and then only their files should be large.
            Settler.SettleOutcome found = settle(apart(context, tempFile, context.progress()), candidates);
            Set<Note> notes = new LinkedHashSet<>(all ? List.of() : before.notes());
            notes.addAll(found.notes());
            return OpenDifferences.of(plan, List.copyOf(notes), out -> {
                found.differences().forEach(out);
                kept.forEach(out);
            });
        }
    }

    private Settler.SettleOutcome settle(RunContext writing, Iterable<Difference> candidates) {
        return new Settler(writing, plan, source).settleKeysOnly(candidates);
    }

    /** Nothing is known of their rows yet. */
    static List<Difference> candidates(Collection<TextTuple> keys) {
        return keys.stream()
                .map(key -> new Difference(key, TextTuple.NONE, TextTuple.NONE, List.of(), false, null))
                .toList();
    }
}
