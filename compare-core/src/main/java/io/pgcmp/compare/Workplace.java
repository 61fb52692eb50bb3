package io.pgcmp.compare;

import io.pgcmp.connect.Connections;
import io.pgcmp.model.Listener;
import io.pgcmp.slice.Progress;
import io.pgcmp.slice.Throttle;
import io.pgcmp.spool.Scratch;

/** What the workers of one run share. */
public record Workplace(
        Connections connections, Scratch scratch, Throttle throttle, Progress progress, Listener listener) {}
