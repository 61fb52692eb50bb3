package io.pgcmp.internal.watch;

import io.pgcmp.internal.plan.TablePlan;

/** A check of keys that is to run or is running. Only its own thread uses the keys. */
record KeyWork(
        WatchedTable table,
        TablePlan plan,
        ChangedKeys keys,
        OpenDifferences open,
        boolean rechecksOpen,
        Generation generation) {}
