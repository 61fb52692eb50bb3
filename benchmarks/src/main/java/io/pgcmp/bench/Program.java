package io.pgcmp.bench;

import io.pgcmp.testdata.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A running program whose memory is watched. Closing kills it. */
final class Program implements AutoCloseable {
    private final List<String> command;
    private final Path log;
    private final Process process;
    private double peakBytes = Double.NaN;

    /** Starts it in {@code directory}. What it prints is kept there if {@code heard}; its errors always are. */
    Program(List<String> command, Path directory, boolean heard) {
        this.command = command;
        log = Unchecked.get(() -> Files.createTempFile(directory, "program", ".log"));
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
        if (heard) {
            builder.redirectErrorStream(true).redirectOutput(log.toFile());
        } else {
            builder.redirectError(log.toFile()).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        }
        builder.environment().keySet().removeIf(name -> name.startsWith("PG") && !name.equals("PGCMP_JAVA_OPTS"));
        process = Unchecked.get(builder::start);
    }

    /** Waits at most so long, and returns whether it has ended. */
    boolean endsWithin(double seconds) {
        long started = System.nanoTime();
        while (!Unchecked.get(() -> process.waitFor(20, TimeUnit.MILLISECONDS))) {
            watchMemory();
            if (Meter.secondsSince(started) >= seconds) {
                return false;
            }
        }
        return true;
    }

    /** Waits for its end. */
    int exitCode() {
        endsWithin(Double.POSITIVE_INFINITY);
        return process.exitValue();
    }

    /** Waits for its end, which must be a success. */
    Program succeed() {
        if (exitCode() != 0) {
            throw new IllegalStateException(describe());
        }
        return this;
    }

    /** Waits for its end. */
    double peakBytes() {
        exitCode();
        return peakBytes;
    }

    /** The highest resident size until now. */
    double peakSoFar() {
        watchMemory();
        return peakBytes;
    }

    String output() {
        return Unchecked.get(() -> Files.readString(log));
    }

    String describe() {
        return String.join(" ", command) + " exited with " + exitCode() + ":\n" + output();
    }

    /** The kernel keeps the high-water mark, so only what the last 20 ms add is missed. */
    private void watchMemory() {
        try {
            Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .forEach(line -> peakBytes = 1024 * Double.parseDouble(line.replaceAll("\\D", "")));
        } catch (IOException ended) {
            // The last reading stands.
        }
    }

    @Override
    public void close() {
        Unchecked.run(() -> process.destroyForcibly().waitFor());
    }
}
