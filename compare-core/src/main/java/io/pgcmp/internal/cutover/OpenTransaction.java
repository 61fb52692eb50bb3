package io.pgcmp.internal.cutover;

import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Side;
import org.jspecify.annotations.Nullable;

/** A session's transaction, which has a process, or a prepared one, which has a name. */
record OpenTransaction(
        Side side, @Nullable String pid, @Nullable String gid) {
    String name() {
        return pid == null ? "prepared transaction " + Sql.literal(gid) : "process " + pid;
    }

    String remedy() {
        return pid == null
                ? RemedyText.after(
                        "Unless its transaction manager is to commit it, give it up",
                        side,
                        "ROLLBACK PREPARED " + Sql.literal(gid))
                : RemedyText.after("Stop its client", side, "SELECT pg_terminate_backend(" + pid + ")");
    }
}
