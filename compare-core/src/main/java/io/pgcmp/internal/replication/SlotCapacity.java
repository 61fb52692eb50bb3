package io.pgcmp.internal.replication;

import io.pgcmp.internal.sql.ResultRow;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.Side;
import java.util.Optional;

/** Whether a server can give a {@link ChangeStream} its slot. */
public final class SlotCapacity {
    private static final String QUERY = """
            SELECT current_setting('wal_level') = 'logical' AS logical, pg_is_in_recovery() AS standby,
                   current_setting('server_encoding') AS encoding,
                   current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots) AS free""";

    private SlotCapacity() {}

    /** Why no slot should be asked for, if that is so. Whether the role may have one, only trying tells. */
    public static Optional<String> obstacle(Session session, SessionSettings settings) {
        ResultRow server = session.once(settings, QUERY).get(0);
        Side side = session.side();
        if (server.flag("standby")) {
            return Optional.of(side + " is a standby");
        } else if (!server.flag("logical")) {
            return Optional.of(side + " does not have wal_level = logical");
        } else if (server.text("encoding").equals("SQL_ASCII")) {
            return Optional.of("the changes of " + side + " cannot be read as text, since its encoding is SQL_ASCII");
        } else if (server.number("free") < 2) {
            return Optional.of(side + " has no replication slot to spare; raise max_replication_slots");
        }
        return Optional.empty();
    }
}
