package io.pgcmp.internal.sql;

import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import java.util.Optional;
import javax.sql.DataSource;

/** Reads from a request how each side is reached. */
public final class SideSettings {
    private SideSettings() {}

    public static ConnectionFactory connections(Request request, Side side) {
        Optional<DataSource> source = request.dataSource(side);
        return source.isPresent()
                ? new DataSourceFactory(source.get(), side, request.get(Options.NET_TIMEOUT))
                : Dsn.parse(request.get(side == Side.ONE ? Options.DSN1 : Options.DSN2), side);
    }
}
