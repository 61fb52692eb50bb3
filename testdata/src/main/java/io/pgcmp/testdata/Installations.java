package io.pgcmp.testdata;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Decides where a major version comes from: a named directory, this machine's packages, or Maven. */
final class Installations {
    private static final int OLDEST = 12;
    private static final int NEWEST = 18;
    private static final Map<Integer, Installation> FOUND = new ConcurrentHashMap<>();

    private Installations() {}

    /** The version used when none is asked for: {@code pg.version}, else the newest installed, else the newest. */
    static int defaultVersion() {
        return version("pg.version")
                .orElseGet(() ->
                        installed().findFirst().map(BinDirectory::majorVersion).orElse(NEWEST));
    }

    static Optional<Integer> version(String property) {
        return Optional.ofNullable(System.getProperty(property)).map(Integer::valueOf);
    }

    static Installation of(int majorVersion) {
        return FOUND.computeIfAbsent(majorVersion, Installations::find);
    }

    private static Installation find(int majorVersion) {
        if (Boolean.getBoolean("pg.containers")) {
            return container(majorVersion);
        }
        String named = System.getProperty("pg.bin" + majorVersion);
        if (named != null) {
            return new BinDirectory(Path.of(named).toAbsolutePath());
        }
        return installed()
                .filter(directory -> directory.majorVersion() == majorVersion)
                .findFirst()
                .orElseGet(() -> EmbeddedBinaries.unpack(majorVersion));
    }

    /** By name, since only the {@code containers} profile compiles the class and brings what it needs. */
    private static Installation container(int majorVersion) {
        try {
            return Class.forName("io.pgcmp.testdata.Container")
                    .asSubclass(Installation.class)
                    .getDeclaredConstructor(int.class)
                    .newInstance(majorVersion);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("could not start a container of PostgreSQL " + majorVersion, e);
        }
    }

    private static Stream<BinDirectory> installed() {
        if (Boolean.getBoolean("pg.embedded")) {
            return Stream.empty();
        }
        Stream<Path> debian = IntStream.iterate(NEWEST, version -> version >= OLDEST, version -> version - 1)
                .mapToObj(version -> Path.of("/usr/lib/postgresql/" + version + "/bin"));
        Stream<Path> onPath = Programs.find("initdb").stream()
                .map(initdb -> Unchecked.get(initdb::toRealPath).resolveSibling(""));
        return Stream.concat(debian, onPath).map(BinDirectory::new).filter(BinDirectory::hasServer);
    }
}
