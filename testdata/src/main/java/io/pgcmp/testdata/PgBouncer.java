package io.pgcmp.testdata;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** PgBouncer in transaction mode before all of a server's databases and users, and otherwise as it comes. */
public final class PgBouncer implements AutoCloseable {
    /** Ends PgBouncer when the input ends, so that it cannot outlive the JVM. */
    private static final String TETHER = "trap '' INT; \"$0\" \"$1\" & read _; kill -9 $!; wait";

    private final Path directory = Workspace.newDirectory("pgbouncer");
    private final int port = Workspace.freePort();
    private final Process process;

    private PgBouncer(Path program, Server server, String... settings) {
        Path users = write("users.txt", "\"postgres\" \"\"\n");
        Path configuration = write("pgbouncer.ini", """
                [databases]
                * = host=%1$s port=%2$d auth_user=postgres
                [pgbouncer]
                listen_addr = %1$s
                listen_port = %3$d
                unix_socket_dir =
                pool_mode = transaction
                auth_type = trust
                auth_file = %4$s
                %5$s
                """.formatted(
                        Workspace.LOOPBACK, server.port(), port, users, String.join("\n", settings)));
        process = Unchecked.get(() -> Programs.prepare(
                        Account.running(List.of("sh", "-c", TETHER, program.toString(), configuration.toString())))
                .redirectOutput(directory.resolve("log").toFile())
                .start());
    }

    /** Empty where PgBouncer is not installed. Each setting is a line of its {@code [pgbouncer]} section. */
    public static Optional<PgBouncer> start(Server server, String... settings) {
        return Programs.find("pgbouncer").map(program -> new PgBouncer(program, server, settings).awaitReady());
    }

    public int port() {
        return port;
    }

    /** The superuser's URI for a database of the server, through the pooler. */
    public String dsn(Database database) {
        return database.dsn("postgres", port);
    }

    public String log() {
        return Unchecked.get(() -> Files.readString(directory.resolve("log")));
    }

    @Override
    public void close() {
        Unchecked.run(() -> {
            process.getOutputStream().close();
            process.waitFor();
        });
        Workspace.delete(directory);
    }

    private PgBouncer awaitReady() {
        Await.until("PgBouncer to start", () -> log().contains("process up") || log().contains("FATAL"));
        if (log().contains("FATAL")) {
            throw new IllegalStateException("PgBouncer did not start:\n" + log());
        }
        return this;
    }

    private Path write(String name, String content) {
        return Account.own(Unchecked.get(() -> Files.writeString(directory.resolve(name), content)));
    }
}
