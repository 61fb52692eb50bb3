package io.pgcmp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A pgcmp that is under way, on a thread or as a process of its own. */
final class Launched {
    private static final Executor THREADS = work -> new Thread(work).start();
    private static final int HANG_SECONDS = 90;

    private final ByteArrayOutputStream said = new ByteArrayOutputStream();
    private CompletableFuture<Integer> exit;
    private Process process;

    private Launched() {}

    static Launched thread(List<String> arguments) {
        Launched run = new Launched();
        run.exit = CompletableFuture.supplyAsync(
                () -> Main.run(arguments, Map.of(), new Console(run.said, run.said, false)), THREADS);
        return run;
    }

    /** Runs in the directory, which takes its temporary files too, after a shell command such as {@code ulimit}. */
    static Launched process(Path directory, String first, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", first + "; exec \"$@\"", "sh"));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(
                List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Djava.io.tmpdir=."));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(arguments);
        Launched run = new Launched();
        run.process = start(new ProcessBuilder(command).directory(directory.toFile()));
        run.exit = CompletableFuture.runAsync(() -> run.hear(run.process.getErrorStream()), THREADS)
                .thenCompose(heard -> run.process.onExit())
                .thenApply(Process::exitValue);
        return run;
    }

    void signal(String name) {
        if (process.isAlive()) {
            start(new ProcessBuilder("/bin/sh", "-c", "kill -s " + name + " " + process.pid()))
                    .onExit()
                    .join();
        }
    }

    void closeStandardOutput() {
        try {
            process.getInputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean hasEnded() {
        return exit.isDone();
    }

    /** Waits for the exit code; fails on a hang. */
    int exit() {
        try {
            return exit.orTimeout(HANG_SECONDS, SECONDS).join();
        } finally {
            if (process != null) {
                process.destroyForcibly();
            }
        }
    }

    /** Standard error so far, and on a thread standard output too. */
    String said() {
        return said.toString(UTF_8);
    }

    private void hear(InputStream in) {
        try {
            in.transferTo(said);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Process start(ProcessBuilder builder) {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
