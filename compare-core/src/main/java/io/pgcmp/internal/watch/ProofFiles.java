package io.pgcmp.internal.watch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParser;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.io.LockFile;
import io.pgcmp.internal.io.StateDirectory;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import io.pgcmp.model.WatchStatus;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The files of a state directory through which a watcher is asked for its proof. A question has a random name, and its
 * answer goes by the same. So an answer was made after the question was asked, whatever any clock says, and nothing
 * that a dead watcher left behind can pass for one.
 */
record ProofFiles(Path directory) {
    static final int VERSION = 1;

    private static final String QUESTION = ".question";
    private static final String ANSWER = ".answer";
    private static final String PREVIEW = "preview-";

    /** A preview asks only which tables the streams vouch for, and waits for no check. */
    record ProofQuestion(String name) {
        static ProofQuestion fresh(boolean preview) {
            return new ProofQuestion((preview ? PREVIEW : "proof-") + UUID.randomUUID());
        }

        boolean isPreview() {
            return name.startsWith(PREVIEW);
        }
    }

    /**
     * What a watcher knows.
     *
     * @param servers {@link ProofFiles#servers}; empty while the watcher has no connection
     * @param selection {@link ComparisonRun#selectionOfRows}
     */
    record ProofAnswer(
            int version,
            List<String> servers,
            String selection,
            List<ProvenTable> proven,
            List<WatchStatus.UnprovenTable> unproven) {}

    /**
     * What one side's stream has shown of a table.
     *
     * @param followedFrom the LSN beyond which it has shown every commit
     * @param last the end LSN of the newest of them that wrote to the table, or 0
     */
    record SeenWrites(long followedFrom, long last) {}

    /**
     * A table whose rows are equal, except under some keys.
     *
     * @param signature {@link ProofFiles#signature}
     * @param basis names the full comparison on which the proof rests
     *
     * @param openKeys the first few of the keys that differ or are unsettled
     * @param moreKeys whether there are others
     */
    record ProvenTable(
            String table,
            String signature,
            String basis,
            long rows1,
            long rows2,
            Pair<SeenWrites> writes,
            List<TextTuple> openKeys,
            boolean moreKeys) {}

    /** Equal only for the same two databases of the same two running servers. */
    static List<String> servers(Pair<ServerFacts> servers) {
        Pair<String> names = servers.map(server -> server.instance() + " " + server.database());
        return List.of(names.side1(), names.side2());
    }

    /** Equal for two plans that read the same rows and values of the same tables, and match them by the same key. */
    static String signature(TablePlan plan) {
        List<String> parts = new ArrayList<>(plan.layout().key());
        parts.add(plan.settings().timeZone());
        for (Side side : Side.values()) {
            parts.add(plan.select(side, String.join(", ", plan.fields(side))));
            parts.add(plan.tables().get(side).fingerprint());
        }
        return DigestUtils.sha256Hex(Sql.array(parts));
    }

    Path lock() {
        return directory.resolve(StateDirectory.WATCH_LOCK);
    }

    /** Whether some process is the watcher here. This only spares the wait for one that was killed. */
    boolean isLocked() throws IOException {
        try {
            Optional<FileChannel> free = LockFile.take(lock());
            free.ifPresent(LockFile::release);
            return free.isEmpty();
        } catch (PgcmpException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private Path heartbeat() {
        return directory.resolve("watch.heartbeat");
    }

    private Path file(ProofQuestion question, String suffix) {
        return directory.resolve(question.name + suffix);
    }

    /** Shows that the watcher's process still runs. */
    void beat() throws IOException {
        Files.writeString(heartbeat(), UUID.randomUUID().toString());
    }

    /** A text that changes with each {@link #beat}. Empty if no watcher ran here, or the last one ended in order. */
    Optional<String> lastBeat() throws IOException {
        try {
            return Optional.of(Files.readString(heartbeat(), ISO_8859_1));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    void ask(ProofQuestion question) throws IOException {
        Files.createFile(file(question, QUESTION));
    }

    /** A question stays until it is answered, so that a watcher's successor finds it. */
    List<ProofQuestion> questions() throws IOException {
        List<ProofQuestion> questions = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*" + QUESTION)) {
            for (Path file : files) {
                String name = String.valueOf(file.getFileName());
                questions.add(new ProofQuestion(name.substring(0, name.length() - QUESTION.length())));
            }
        }
        return questions;
    }

    void answer(ProofQuestion question, ProofAnswer answer) throws IOException {
        if (Files.exists(file(question, QUESTION))) {
            AtomicFile.write(file(question, ANSWER), out -> JsonBinding.writeLine(Json.generator(out, ""), answer));
            Files.deleteIfExists(file(question, QUESTION));
        }
    }

    /** Throws {@link IllegalArgumentException} for an answer in another format. */
    Optional<ProofAnswer> readAnswer(ProofQuestion question) throws IOException {
        if (!Files.exists(file(question, ANSWER))) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(file(question, ANSWER));
                JsonParser parser = Json.parser(in)) {
            ProofAnswer answer = JsonBinding.read(parser, ProofAnswer.class);
            if (answer.version != VERSION) {
                throw new IllegalArgumentException("it has version " + answer.version);
            }
            return Optional.of(answer);
        }
    }

    void withdraw(ProofQuestion question) throws IOException {
        Files.deleteIfExists(file(question, QUESTION));
        Files.deleteIfExists(file(question, ANSWER));
    }

    /** Removes the heartbeat, and the answers that nobody took, since they may hold keys. */
    void clear() {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "{proof,preview}-*" + ANSWER)) {
            Files.deleteIfExists(heartbeat());
            for (Path file : files) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw PgcmpException.io("use \"" + directory + "\"", e);
        }
    }
}
