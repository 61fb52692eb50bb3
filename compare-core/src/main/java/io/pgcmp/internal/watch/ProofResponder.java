package io.pgcmp.internal.watch;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.watch.ProofFiles.ProofQuestion;
import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The watcher's end of {@link WatchProof}. One thread uses it. */
final class ProofResponder {
    static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    private static final Duration BEAT_INTERVAL = Duration.ofMillis(200);

    /** A question is answered by a generation that begins after it was seen. At the deadline, with what is proven so far. */
    private record AwaitedProof(long generation, Deadline deadline) {}

    private final ProofFiles files;
    private final WatchedTables tables;
    private final Duration patience;
    private final Map<ProofQuestion, AwaitedProof> awaited = new HashMap<>();
    private Deadline nextBeat = Deadline.after(Duration.ZERO);

    ProofResponder(ProofFiles files, WatchedTables tables, Duration patience) {
        this.files = files;
        this.tables = tables;
        this.patience = patience;
    }

    /** The heartbeat comes last, so that it stops if answers cannot be given. */
    void poll() {
        try {
            List<ProofQuestion> questions = files.questions();
            awaited.keySet().retainAll(questions);
            for (ProofQuestion question : questions) {
                AwaitedProof proof = awaited.computeIfAbsent(
                        question,
                        asked -> new AwaitedProof(asked.isPreview() ? 0 : tables.want(), Deadline.after(patience)));
                if (tables.hasChecked(proof.generation) || proof.deadline.hasPassed()) {
                    files.answer(question, tables.answer(proof.generation));
                }
            }
            if (nextBeat.hasPassed()) {
                files.beat();
                nextBeat = Deadline.after(BEAT_INTERVAL);
            }
        } catch (IOException e) {
            throw PgcmpException.io("use \"" + files.directory() + "\"", e);
        }
    }
}
