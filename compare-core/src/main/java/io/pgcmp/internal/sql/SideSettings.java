package io.pgcmp.internal.sql;

import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;

/** Reads from a request how each side is reached. */
public final class SideSettings {
    private SideSettings() {}

    public static ConnectionFactory connections(Request request, Side side) {
        return Dsn.parse(request.get(side == Side.ONE ? Options.DSN1 : Options.DSN2), side);
    }
}
