package io.pgcmp.internal.watch;

import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.scan.RunContext;
import io.pgcmp.internal.scan.ScanProgress;
import io.pgcmp.internal.settle.SessionSource;
import io.pgcmp.internal.settle.Settler;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Difference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads some keys of a table on both sides with the code that settles a comparison's candidates. */
final class KeyCheck {
    private KeyCheck() {}

    /** A key of which nothing is known yet, as a candidate. */
    static Difference candidate(List<@Nullable String> key) {
        return new Difference(key, TextTuple.NONE, TextTuple.NONE, List.of(), false);
    }

    /** The same context with a temporary file of its own, so that a long run's files do not grow. */
    static RunContext writingTo(TempFile tempFile, RunContext context, ScanProgress progress) {
        return new RunContext(
                context.settings(), context.sessionPool(), tempFile, context.throttle(), progress, context.listener());
    }

    /**
     * Returns the confirmed and the unsettled differences. A row that has moved to another key is not followed, since
     * a stream names that key too.
     *
     * @param candidates those under one key must follow each other
     */
    static Settler.SettleOutcome run(
            RunContext context, TablePlan plan, SessionSource source, Iterable<Difference> candidates) {
        return new Settler(context, plan, source).settleKeysOnly(candidates);
    }
}
