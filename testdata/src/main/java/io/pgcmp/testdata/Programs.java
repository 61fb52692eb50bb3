package io.pgcmp.testdata;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds and runs other programs. */
public final class Programs {
    private Programs() {}

    /** Looks on the PATH, and in /usr/sbin, which Debian leaves off an ordinary user's. */
    public static Optional<Path> find(String name) {
        return Stream.of((System.getenv("PATH") + ":/usr/sbin").split(File.pathSeparator))
                .map(directory -> Path.of(directory, name).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** A process that neither the user's PG* variables nor a working directory closed to it can upset. */
    static ProcessBuilder prepare(List<String> command) {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(new File("/")).redirectErrorStream(true);
        builder.environment().put("LC_ALL", "C");
        return withoutLibpqVariables(builder);
    }

    static ProcessBuilder withoutLibpqVariables(ProcessBuilder builder) {
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        return builder;
    }

    /** Runs a command to its end and returns what it printed; fails unless it exits with 0. */
    public static String run(List<String> command) {
        return Unchecked.get(() -> {
            Process process = prepare(command).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
            }
            return output.strip();
        });
    }
}
