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
        Listener listener) {}
