package io.pgcmp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.Display;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Option;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The terminal. Whatever is said here is first made printable, so that no name or value can act on it. */
final class Console implements Listener, AutoCloseable {
    private static final int WIDTH = 80;

    private final long openedNanos = System.nanoTime();
    private final OutputStream stdout;
    private final PrintStream err;
    private final @Nullable ProgressBar bar;
    private final boolean wraps;
    private PrintStream said;
    private boolean barShown;
    private boolean anySaid;
    private boolean paragraphEnded;
    private volatile @Nullable String awaited;
    private volatile boolean quiet;
    private @Nullable VerboseLog log;

    Console(OutputStream stdout, OutputStream stderr, boolean interactive) {
        this(stdout, stderr, interactive, interactive);
    }

    private Console(OutputStream stdout, OutputStream stderr, boolean interactive, boolean wraps) {
        this.wraps = wraps;
        this.stdout = stdout;
        said = new PrintStream(stdout, true, UTF_8);
        err = new PrintStream(stderr, true, UTF_8);
        bar = interactive ? new ProgressBar() : null;
    }

    /** Java cannot tell whether standard error and standard output are terminals, so the launcher says. */
    static Console ofProcess() {
        return new Console(
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                Boolean.getBoolean("pgcmp.terminal"),
                Boolean.getBoolean("pgcmp.wrap"));
    }

    /** How long the user has been waiting. */
    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - openedNanos);
    }

    /** From now on only errors are printed, and what a command {@linkplain #deliver delivers}. */
    void beQuiet() {
        quiet = true;
    }

    void beVerbose() {
        log = new VerboseLog(line -> printToStderr("debug: " + line));
    }

    boolean isVerbose() {
        return log != null;
    }

    /** Standard output, for a file named {@code -}. */
    OutputStream stdout() {
        return new FilterOutputStream(stdout) {
            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                clearBar();
                stdout.write(bytes, from, length);
            }
        };
    }

    /** Where one of these files is standard output, what is said goes to standard error instead. */
    synchronized void keepClearOf(Request request, List<Option<Path>> files) {
        if (files.stream().flatMap(file -> request.find(file).stream()).anyMatch(Display::isStandardOutput)) {
            said = err;
        }
    }

    synchronized void say(String line) {
        if (!quiet) {
            if (paragraphEnded) {
                print("");
            }
            print(line);
            anySaid = true;
            paragraphEnded = false;
        }
    }

    /** Says prose after a label. On a terminal it is broken between words; for a pipe or a log it stays one line. */
    synchronized void sayWrapped(String label, String text) {
        String start = label;
        String rest = text;
        int room = WIDTH - label.length();
        while (wraps && rest.length() > room && rest.lastIndexOf(' ', room) > 0) {
            int end = rest.lastIndexOf(' ', room);
            say(start + rest.substring(0, end));
            start = " ".repeat(label.length());
            rest = rest.substring(end + 1);
        }
        say(start + rest);
    }

    /** Puts one empty line between what has been said, if anything, and what comes next, if anything. */
    synchronized void paragraph() {
        paragraphEnded = anySaid;
    }

    /** Says what is the command's whole product, and so must not be lost unnoticed. */
    synchronized void deliver(List<String> lines) {
        lines.forEach(this::print);
        if (said.checkError()) {
            throw new PgcmpException("could not write to standard output");
        }
    }

    /** Prints a {@linkplain PgcmpException#describe description}. */
    synchronized void error(String description) {
        for (String part : ("error: " + description).split("\n(?=detail: |hint: )", -1)) {
            printToStderr(part);
        }
    }

    /** Prints what ended the command. */
    void failure(PgcmpException failure) {
        if (log != null) {
            log.trace(failure);
        }
        error(failure.describe());
    }

    @Override
    public void notice(String message) {
        if (!quiet) {
            printToStderr(message);
        }
    }

    @Override
    public boolean showsProgress() {
        return bar != null && !quiet;
    }

    @Override
    public void waiting(@Nullable String reason) {
        awaited = reason;
    }

    @Override
    public synchronized void progress(long doneBytes, long totalBytes) {
        if (bar != null && !quiet && (doneBytes < totalBytes || awaited != null)) {
            // With wrapping off, so that a narrow terminal does not scroll.
            err.print("\r\u001b[?7l" + bar.line(doneBytes, totalBytes, awaited, System.nanoTime())
                    + "\u001b[K\u001b[?7h");
            barShown = true;
        } else {
            clearBar();
        }
    }

    @Override
    public void close() {
        if (log != null) {
            log.close();
        }
    }

    private synchronized void print(String line) {
        clearBar();
        said.println(Display.printable(line));
    }

    private synchronized void printToStderr(String line) {
        clearBar();
        err.println("pgcmp: " + Display.printable(line));
    }

    private synchronized void clearBar() {
        if (barShown) {
            err.print("\r\u001b[K");
            barShown = false;
        }
    }
}
