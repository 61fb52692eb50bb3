package io.pgcmp.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs scripts in a directory, in the C locale and with none of the user's variables but the PATH. */
final class Shell {
    private static final int MAX_SECONDS = 180;

    private final Path directory;
    private final Map<String, String> environment = new HashMap<>(
            Map.of("PATH", System.getenv("PATH"), "LANG", "C", "JAVA_HOME", System.getProperty("java.home")));

    Shell(Path directory) {
        this.directory = directory;
    }

    Shell with(Map<String, String> variables) {
        environment.putAll(variables);
        return this;
    }

    Outcome run(String script) {
        try {
            // Through a file, since this Java's own locale may have no way to pass on what is not ASCII.
            Path file = Files.writeString(Files.createTempFile("script", null), script);
            Path out = Files.createTempFile("out", null);
            Path err = Files.createTempFile("err", null);
            ProcessBuilder builder = new ProcessBuilder("/bin/sh", file.toString())
                    .directory(directory.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment().clear();
            builder.environment().putAll(environment);
            Process process = builder.start();
            try {
                process.getOutputStream().close();
                assertThat(process.waitFor(MAX_SECONDS, TimeUnit.SECONDS))
                        .as("ended: %s", script)
                        .isTrue();
                return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
            } finally {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
                Files.delete(file);
                Files.delete(out);
                Files.delete(err);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
