package io.pgcmp.internal.scan;

import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.RunSettings;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.model.Listener;

/** What the workers of one run share. */
public record RunContext(
        RunSettings settings,
        SessionPool sessionPool,
        TempFile tempFile,
        Throttle throttle,
        ScanProgress progress,
        Listener listener,
        Purpose purpose) {
    /** What the differences are wanted for. */
    public enum Purpose {
        REPORT,
        /** They are also looked up again by key. */
        LOOKUP,
        /** They are only looked up again, so their rows need not be the real ones. */
        KEYS
    }

    public RunContext with(Purpose other) {
        return new RunContext(settings, sessionPool, tempFile, throttle, progress, listener, other);
    }
}
