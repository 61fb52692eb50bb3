package io.pgcmp.bench.jmh;

import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.internal.sql.CopyStream;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.model.Side;
import io.pgcmp.testdata.DataSet;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Shape;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** Reads rows from a real server. The time includes the wait for it; the allocation is the client's alone. */
public class CopyBenchmark extends PerRow {
    private final Server server = Server.start();
    private final Session session;

    public CopyBenchmark() {
        Database database = server.createDatabase();
        DataSet.of(Shape.NARROW, ROWS).load(database);
        // Ready-made, so that the server has little to do but send.
        database.execute("CREATE TABLE ready AS SELECT t::text AS line, id AS hash FROM t; VACUUM FREEZE ready");
        session = new Session(Dsn.parse(database.dsn(), Side.ONE), Side.ONE);
    }

    @Benchmark
    public void text(Blackhole sink) {
        CopyStream rows = session.copy("SELECT line FROM ready", false);
        for (byte[] line = rows.next(); line != null; line = rows.next()) {
            sink.consume(line);
        }
    }

    @Benchmark
    public void binary(Blackhole sink) {
        session.copy("SELECT hash FROM ready", true)
                .forEachBinary(row -> sink.consume(row.getLong(row.position() + 4)));
    }

    @TearDown
    public void stop() {
        try (server) {
            session.close();
        }
    }
}
