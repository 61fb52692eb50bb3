package io.pgcmp.cli;

import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The archive of this build, unpacked under a name with a space, and linked to from the PATH. */
record Installed(Path directory) {
    static final String NAME = "pgcmp-" + System.getProperty("pgcmp.version");

    static Installed in(Path parent) throws IOException {
        Path directory = Files.createDirectory(parent.resolve("my tools"));
        new Shell(directory)
                .with(Map.of(
                        "ARCHIVE",
                        Path.of("target", NAME + ".tar.gz").toAbsolutePath().toString()))
                .run("tar -xzf \"$ARCHIVE\" && mkdir bin && ln -s ../" + NAME + "/bin/pgcmp bin/")
                .quiet(0);
        return new Installed(directory);
    }

    Path root() {
        return directory.resolve(NAME);
    }

    Shell shell(Path workingDirectory, Sides sides) {
        return new Shell(workingDirectory)
                .with(Outcome.dsns(sides))
                .with(Map.of(
                        "PATH", directory.resolve("bin") + ":" + System.getenv("PATH"),
                        "HOME", directory.toString(),
                        "JAR", root().resolve("lib/pgcmp.jar").toString()));
    }
}
