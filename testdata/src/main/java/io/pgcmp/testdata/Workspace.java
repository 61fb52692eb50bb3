package io.pgcmp.testdata;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** This JVM's temporary directory and ports. Whatever is still running or stored here at exit is removed. */
final class Workspace {
    static final String LOOPBACK = "127.0.0.1";
    static final Path ROOT = Unchecked.get(() -> Files.setPosixFilePermissions(
            Files.createTempDirectory("pgcmp-servers").toAbsolutePath(), PosixFilePermissions.fromString("rwx--x--x")));

    /**
     * Removes the directory when its input ends, which even {@code kill -9} on the JVM brings about. A server that was
     * not stopped then misses its lock file and ends within a minute.
     */
    private static final Process SWEEPER = Unchecked.get(() -> Programs.prepare(List.of(
                    "sh",
                    "-c",
                    "trap '' HUP INT TERM; read _; rm -rf \"$0\" || { sleep 2; rm -rf \"$0\"; }",
                    ROOT.toString()))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start());

    private static final Set<Server> SERVERS = ConcurrentHashMap.newKeySet();
    private static final Set<Integer> PORTS = ConcurrentHashMap.newKeySet();
    private static boolean exiting;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Workspace::sweep));
    }

    private Workspace() {}

    /** A new directory that belongs to the servers' account. */
    static Path newDirectory(String prefix) {
        return Account.own(Unchecked.get(() -> Files.createTempDirectory(ROOT, prefix)));
    }

    static void delete(Path directory) {
        Programs.run(List.of("rm", "-rf", directory.toString()));
    }

    /**
     * Below the range of outgoing connections, so that none takes the port while its server restarts. For the same
     * reason one fork of the tests takes odd ports, and the other even ones.
     */
    static int freePort() {
        for (int attempt = 0; attempt < 100; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(5_000, 16_000) * 2 + Integer.getInteger("pg.fork", 0) % 2;
            if (PORTS.add(port) && isFree(port)) {
                return port;
            }
        }
        throw new IllegalStateException("found no free port on " + LOOPBACK);
    }

    private static boolean isFree(int port) {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    static synchronized void closeAtExit(Server server) {
        if (exiting) {
            throw new IllegalStateException("the JVM is exiting");
        }
        SERVERS.add(server);
    }

    private static synchronized void sweep() {
        exiting = true;
        try {
            SERVERS.parallelStream().forEach(Server::close);
        } finally {
            Unchecked.run(() -> {
                SWEEPER.getOutputStream().close();
                SWEEPER.waitFor();
            });
        }
    }
}
