package io.pgcmp.cli;

import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Proxy;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.List;

/** Where faults strike: a publisher and a subscriber that has drifted, each behind a proxy. */
final class Stage implements AutoCloseable {
    static final List<String> TABLES = List.of("keyed", "keyless", "parted");
    static final String ROLE = "struck";

    static final String DRIFT = """
            # public.keyed
            5 (v5) (drift)
            6 (v6) NULL
            # public.keyless
            () (7,v7) NULL
            # public.parted
            99 NULL (own)
            """;

    private static final String CREATE = """
            DROP TABLE IF EXISTS keyed, keyless, parted, parted_high;
            BEGIN;
            CREATE TABLE keyed (id int PRIMARY KEY, v text);
            CREATE TABLE keyless (id int, v text);
            CREATE TABLE parted (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
            CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (30);
            CREATE TABLE parted_high PARTITION OF parted DEFAULT;
            INSERT INTO keyed SELECT i, 'v' || i FROM generate_series(1, 60) i;
            INSERT INTO keyless TABLE keyed; INSERT INTO parted TABLE keyed;
            GRANT ALL ON keyed, keyless, parted TO struck;
            COMMIT""";

    private final Pair<Server> servers = Pair.of(side -> Server.start("autovacuum=off"));
    private final Sides sides = Sides.create(servers.side1(), servers.side2());
    private final Pair<Proxy> proxies = servers.map(Proxy::start);

    Stage() {
        sides.both("CREATE ROLE " + ROLE + " LOGIN");
        sides.side1().execute("CREATE PUBLICATION pub WITH (publish_via_partition_root)");
        sides.subscribeWith("copy_data = false", "pub");
        reset();
    }

    /** Both sides are filled before the tables are published. */
    void reset() {
        sides.awaitApplied();
        sides.side2().execute(CREATE + """
                ; UPDATE keyed SET v = 'drift' WHERE id = 5; DELETE FROM keyed WHERE id = 6;
                DELETE FROM keyless WHERE id = 7; INSERT INTO parted VALUES (99, 'own')""");
        sides.side1().execute(CREATE + "; ALTER PUBLICATION pub ADD TABLE keyed, keyless, parted");
        sides.side2().execute("ALTER SUBSCRIPTION sub REFRESH PUBLICATION WITH (copy_data = false)");
    }

    Database database(Side side) {
        return side == Side.ONE ? sides.side1() : sides.side2();
    }

    Proxy proxy(Side side) {
        return proxies.get(side);
    }

    String dsn(Side side) {
        return database(side).dsn(ROLE, proxy(side).port()) + "?connect_timeout=2";
    }

    @Override
    public void close() {
        proxies.forEach(Proxy::close);
        servers.forEach(Server::close);
    }
}
