package io.pgcmp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.Display;
import io.pgcmp.model.Listener;
import io.pgcmp.model.PgcmpException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The terminal. Whatever is said here is first made printable, so that no name or value can act on it. */
final class Console implements Listener, AutoCloseable {
    private static final int WIDTH = 80;

    /** A word and the spaces before it. A short value in quotes is one word, since a break would hide its spaces. */
    private static final Pattern WORD = Pattern.compile(" *+(?:(?<!\\w)'[^']{0,60}'|[^ ])++");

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

    /** An output goes to standard output, so what is said goes to standard error instead. */
    synchronized void keepOffStdout() {
        said = err;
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

    /** Says prose after a label. */
    void sayWrapped(String label, String text) {
        sayWrapped(label + text, label.length());
    }

    /** On a terminal the line is broken between words, and goes on indented. For a pipe or a log it stays one line. */
    synchronized void sayWrapped(String text, int indent) {
        String line = "";
        for (String word :
                wraps ? WORD.matcher(text).results().map(MatchResult::group).toList() : List.of(text)) {
            if (line.length() > indent && Display.printable(line + word).length() > WIDTH) {
                say(line);
                line = " ".repeat(indent) + word.stripLeading();
            } else {
                line += word;
            }
        }
        say(line);
    }

    /** Says the first so many texts, each after the label, and then how many more there are. */
    void sayFirst(int max, String label, List<String> texts) {
        texts.stream().limit(max).forEach(text -> sayWrapped(label, text));
        if (texts.size() > max) {
            say(label + Display.number(texts.size() - max) + " more; see --summary or --html");
        }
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
