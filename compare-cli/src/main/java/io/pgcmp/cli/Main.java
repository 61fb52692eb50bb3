package io.pgcmp.cli;

import io.pgcmp.model.Counts;
import io.pgcmp.model.Layout;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Status;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.codec.digest.DigestUtils;

/** The {@code pgcmp} program. */
public final class Main {
    private static final long MAX_STOPPING_MILLIS = 3000;

    private static volatile int exitCode = Status.ERROR.exitCode();

    private Main() {}

    public static void main(String[] arguments) {
        // picocli would load a converter for each of these, and only text is read.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*,java.nio.*");
        // The driver makes a calendar, for which Java would load its whole locale database. pgcmp prints for no locale.
        System.setProperty("java.locale.providers", "SPI");
        Thread warmUp = new Thread(Main::warmUp);
        warmUp.setDaemon(true);
        warmUp.start();
        Optional<ClassArchive> archive = ClassArchive.requested();
        Thread main = Thread.currentThread();
        CountDownLatch ended = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(main, ended)));
        exitCode = run(List.of(arguments), System.getenv(), Console.ofProcess());
        if (archive.isPresent() && exitCode != Status.ERROR.exitCode()) {
            archive.get().save();
        }
        ended.countDown();
        System.exit(exitCode);
    }

    /**
     * Java takes 10 to 20 ms each to set up SHA-256, and the first {@code equals} and {@code hashCode} of a record.
     * Another core can spend them while the arguments are read.
     */
    private static void warmUp() {
        DigestUtils.getSha256Digest();
        new HashSet<Record>(List.of(Counts.ZERO, Layout.NONE)).add(Counts.ofRows(0, 0));
    }

    /** After SIGINT or SIGTERM, lets the run cancel its queries and say so, then exits with its code. */
    private static void stop(Thread main, CountDownLatch ended) {
        if (ended.getCount() == 0) {
            return;
        }
        main.interrupt();
        try {
            ended.await(MAX_STOPPING_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Runtime.getRuntime().halt(exitCode);
    }

    /** Runs one command and returns its exit code. */
    static int run(List<String> arguments, Map<String, String> environment, Console console) {
        try {
            return new Arguments(environment, console).dispatch(arguments);
        } catch (RuntimeException | Error e) {
            console.failure(PgcmpException.of(e));
            return Status.ERROR.exitCode();
        } finally {
            console.close();
        }
    }
}
