package io.pgcmp.testdata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A real, throw-away PostgreSQL server on loopback and a Unix socket, which trusts everyone and whose superuser is
 * {@code postgres}. Closing it, or the JVM's exit, removes it. Thread-safe.
 */
public final class Server implements AutoCloseable {
    private static final String[] DEFAULTS = {
        "listen_addresses=" + Workspace.LOOPBACK,
        "fsync=off",
        "timezone=UTC",
        "log_timezone=UTC",
        "log_line_prefix=%m [%p] %q%u@%d ",
        "max_connections=200",
        "max_prepared_transactions=10",
        "wal_level=logical",
        "max_wal_senders=40",
        "max_replication_slots=40",
        "max_worker_processes=40",
        "max_logical_replication_workers=20",
        // Also the least time between two starts of a replication worker; 5 s by default.
        "wal_retrieve_retry_interval=100ms"
    };
    private static final Map<Integer, Server> SHARED = new ConcurrentHashMap<>();
    private static final AtomicInteger DATABASES = new AtomicInteger();

    private final Path directory;
    private final boolean kept;
    private final int port = Workspace.freePort();
    private final int majorVersion;
    private final Installation installation;
    private boolean launched;
    private boolean closed;

    private Server(int majorVersion) {
        this(majorVersion, Workspace.newDirectory("server"), false);
    }

    private Server(int majorVersion, Path directory, boolean kept) {
        this.directory = directory;
        this.kept = kept;
        this.majorVersion = majorVersion;
        this.installation = Installations.of(majorVersion);
        Workspace.closeAtExit(this);
    }

    /** Starts a server of the default version. Each setting is {@code name=value}, without quotes. */
    public static Server start(String... settings) {
        return start(Installations.defaultVersion(), settings);
    }

    public static Server start(int majorVersion, String... settings) {
        Server server = new Server(majorVersion);
        server.initialize();
        return server.launch(settings);
    }

    /** Starts the server in this directory, making it if need be. Closing this one stops it and keeps its data. */
    public static Server startIn(Path directory, String... settings) {
        Path own = Account.own(Unchecked.get(() -> Files.createDirectories(directory.toAbsolutePath())));
        Server server = new Server(Installations.defaultVersion(), own, true);
        if (!Files.exists(server.dataDirectory())) {
            server.initialize();
        }
        return server.launch(settings);
    }

    /**
     * The server that this JVM's tests share as side 1 or side 2, of the version in {@code pg.version1} or {@code
     * pg.version2}. A test that stops or reconfigures a server starts its own.
     */
    public static Server shared(int side) {
        if (side != 1 && side != 2) {
            throw new IllegalArgumentException("side must be 1 or 2, not " + side);
        }
        return SHARED.computeIfAbsent(
                side, key -> start(Installations.version("pg.version" + key).orElseGet(Installations::defaultVersion)));
    }

    /** Starts a physical hot standby that streams from this server; reach its databases with {@link #database}. */
    public Server startStandby(String... settings) {
        Server standby = new Server(majorVersion);
        BaseBackup.take(this, standby.dataDirectory(), () -> {
            standby.writeFile("standby.signal", "");
            standby.configure("primary_conninfo=" + database("postgres").dsn());
            standby.launch(settings);
        });
        return standby;
    }

    public int port() {
        return port;
    }

    public int majorVersion() {
        return majorVersion;
    }

    public Path socketDirectory() {
        return directory;
    }

    public Path dataDirectory() {
        return directory.resolve("data");
    }

    /** All that the server has logged, over restarts too. */
    public String log() {
        return Unchecked.get(() -> new String(Files.readAllBytes(logFile()), UTF_8));
    }

    /** A client program such as {@code psql} or {@code pgbench}; embedded binaries and containers offer none. */
    public Optional<Path> tool(String name) {
        return installation.tool(name);
    }

    public Database createDatabase() {
        return createDatabase("");
    }

    /** A new database with a name of its own. The options are CREATE DATABASE's, such as {@code ENCODING 'LATIN1'}. */
    public Database createDatabase(String options) {
        String name = "db" + DATABASES.incrementAndGet();
        String template = options.toUpperCase(Locale.ROOT).contains("TEMPLATE") ? " " : " TEMPLATE template0 ";
        database("postgres").execute("CREATE DATABASE " + name + template + options);
        return database(name);
    }

    /** A database that already exists, such as {@code postgres}. */
    public Database database(String name) {
        return new Database(this, name);
    }

    /** Writes a file in the data directory, such as pg_hba.conf or server.key, with the owner and mode it needs. */
    public Path writeFile(String name, String content) {
        return Account.own(Unchecked.get(() -> Files.writeString(dataDirectory().resolve(name), content)));
    }

    /** Reads the configuration files again, with these settings added; new sessions see the result on return. */
    public void reload(String... settings) {
        configure(settings);
        long before = reloads();
        control("reload");
        // The server logs this as it starts to reload, and accepts no connection until it is done.
        Await.until("the server to reload", () -> reloads() > before);
    }

    /** Stops the server cleanly if it runs, and starts it on the same port, with these settings added. */
    public synchronized void restart(String... settings) {
        stop();
        launch(settings);
    }

    /** Restarts the server as if its transaction IDs had wrapped around. Needs the {@linkplain #tool tool} pg_resetwal. */
    public synchronized void restartWrappedAround() {
        stop();
        installation.run("pg_resetwal", List.of("--epoch=1", dataDirectory().toString()));
        launch();
    }

    /** Stops the server cleanly and keeps its data, for {@link #restart}. */
    public void stop() {
        stop("fast");
    }

    /** Stops the server as a power cut would: {@link #restart} then goes through recovery. */
    public void crash() {
        stop("immediate");
    }

    public boolean isRunning() {
        return Files.exists(dataDirectory().resolve("postmaster.pid"));
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            if (!kept) {
                crash();
                Workspace.delete(directory);
            } else if (launched) {
                stop(); // Otherwise the server that runs there is someone else's.
            }
        }
    }

    private synchronized void initialize() {
        installation.run(
                "initdb",
                List.of(
                        "-D",
                        dataDirectory().toString(),
                        "-Upostgres",
                        "-Atrust",
                        "-EUTF8",
                        "--no-locale",
                        "--no-sync"));
        configure(DEFAULTS);
        configure(majorVersion >= 13 ? "wal_keep_size=64MB" : "wal_keep_segments=4");
    }

    private synchronized Server launch(String... settings) {
        configure("port=" + port, "unix_socket_directories=" + directory);
        configure(settings);
        try {
            control("start", "--log", logFile().toString());
        } catch (IllegalStateException e) {
            throw new IllegalStateException("the server did not start:\n" + log(), e);
        }
        launched = true;
        return this;
    }

    private synchronized void stop(String mode) {
        if (isRunning()) {
            control("stop", "--mode", mode);
        }
    }

    private void configure(String... settings) {
        List<String> lines = Stream.of(settings)
                .map(setting ->
                        setting.replace("\\", "\\\\").replace("'", "''").replaceFirst("\\s*=\\s*", " = '") + "'")
                .toList();
        Unchecked.run(() -> Files.write(dataDirectory().resolve("postgresql.conf"), lines, APPEND));
    }

    private void control(String... arguments) {
        installation.run(
                "pg_ctl",
                Stream.concat(Stream.of("-D", dataDirectory().toString()), Stream.of(arguments))
                        .toList());
    }

    private long reloads() {
        return log().lines().filter(line -> line.contains("received SIGHUP")).count();
    }

    private Path logFile() {
        return directory.resolve("server.log");
    }
}
