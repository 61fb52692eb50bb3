package io.pgcmp.internal.run;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Database;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A comparison in the background, and a gate that keeps one in the middle of a slice. */
final class Running implements Listener {
    /** Lets every row pass, once no one holds the {@link #gate}. */
    static final String GATED = "pg_advisory_xact_lock_shared(7)::text = ''";

    static final String AT_GATE =
            " FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()";

    final List<String> notices = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Comparing.Outcome> outcome;

    Running(Request request) {
        outcome = CompletableFuture.supplyAsync(
                () -> Comparing.outcome(Pgcmp.compare(request, this)), work -> new Thread(work).start());
    }

    /** A run over all tables that has come to the gate, which the caller holds. */
    static Running atGate(Request request, Database gated) {
        Running run = new Running(Comparing.with(request, "--all", "--filter", GATED));
        gated.awaitTrue("SELECT true" + AT_GATE);
        return run;
    }

    /** Between statements this transaction has no snapshot, so it is no party to a recovery conflict. */
    static Holding gate(Database database) {
        return Holding.open(database, "DO 'BEGIN PERFORM pg_advisory_xact_lock(7); END'");
    }

    @Override
    public void notice(String message) {
        notices.add(message);
    }

    void awaitNotice(String part) {
        Await.until(part, () -> {
            outcome.getNow(null); // A run that has failed says why.
            return notices.stream().anyMatch(notice -> notice.contains(part));
        });
    }

    boolean isDone() {
        return outcome.isDone();
    }

    Comparing.Outcome outcome() {
        return outcome.orTimeout(2, MINUTES).join();
    }
}
