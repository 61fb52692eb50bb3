package io.pgcmp.internal.repair.undo;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.internal.repair.journal.JournalFormat;
import io.pgcmp.internal.repair.journal.JournalReader;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.repair.sql.WriteConstraints;
import io.pgcmp.internal.run.Retry;
import io.pgcmp.internal.run.load.SilenceWatchdog;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.sql.SideSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Undone;
import io.pgcmp.repair.Written;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a repair back, batch by batch from the last. It keeps no state: side 2's rows tell what is left to do. */
public final class UndoRun {
    /** The function fails for a transaction that the server has not reached, as after a restore from a backup. */
    private static final String STATUS =
            "SELECT CASE WHEN '%1$d' < txid_current() THEN txid_status('%1$d') END AS status";

    private final SessionPool sessionPool;
    private final Retry retry;
    private final Optional<JournalFormat.Header> header;
    private final SessionSettings settings;
    private final Listener listener;
    private final boolean apply;
    private final Map<JournalFormat.Shape, TargetTable> targets = new HashMap<>();
    private final Map<String, Written> written = new TreeMap<>();
    private long leftAlone;
    private @Nullable Session verified;

    private UndoRun(
            SessionPool sessionPool, Optional<JournalFormat.Header> header, Request request, Listener listener) {
        this.sessionPool = sessionPool;
        this.header = header;
        retry = new Retry(sessionPool, listener);
        this.listener = listener;
        settings = SessionSettings.plain(request.get(Options.LOCK_TIMEOUT));
        apply = request.get(RepairOptions.APPLY);
    }

    /** Interrupting the calling thread cancels the batch at hand. */
    public static Undone run(Path journal, Request request, Listener listener) {
        ConnectionFactory side2 = SideSettings.connections(request, Side.TWO);
        try (JournalReader reader = new JournalReader(journal)) {
            Optional<JournalFormat.Header> header = reader.check();
            if (reader.isTorn()) {
                listener.notice("the journal's last record is cut off; if a kill did that, its batch never committed");
            }
            try (SessionPool sessionPool = new SessionPool(Map.of(Side.TWO, side2))) {
                UndoRun undo = new UndoRun(sessionPool, header, request, listener);
                new SilenceWatchdog(sessionPool, request.get(Options.NET_TIMEOUT)).startWithoutMonitor(undo.settings);
                return sessionPool.interruptibly(() -> undo.revertAll(reader));
            }
        }
    }

    private Undone revertAll(JournalReader reader) {
        sessionPool.with(sessions -> true); // A server that cannot be reached at all is not waited for.
        withSession(
                session -> reader.tornTransaction().ifPresent(transaction -> requireUncommitted(session, transaction)));
        reader.forEachFromLast(this::revert);
        return new Undone(written, leftAlone);
    }

    /** Each new session is verified first, since after a failover its address may lead to another server. */
    private void withSession(Consumer<Session> work) {
        retry.with("the undo", sessions -> {
            Session session = sessions.side2();
            if (!session.equals(verified)) {
                header.ifPresent(found -> requireServer(session, found));
                verified = session;
            }
            work.accept(session);
            return true;
        });
    }

    /** Side 1 holds just the rows that the repair wrote, so no guard would keep an undo from overwriting them. */
    private void requireServer(Session session, JournalFormat.Header header) {
        ServerFacts server = ServerFacts.read(session, settings.lockTimeout());
        boolean identified = !header.twin() && server.identified() && ServerFacts.isIdentified(header.identity());
        // An instance ends in the database's OID, which outlasts a restart.
        String databaseOid = server.instance().substring(server.instance().lastIndexOf(' '));
        String dsn = sessionPool.connections(Side.TWO).toString();
        boolean restarted = header.dsn().equals(dsn) && header.instance().endsWith(databaseOid);
        if (!server.mayBe(header.identity())
                || !(identified || restarted || header.instance().equals(server.instance()))) {
            throw new PgcmpException("the journal is of another server or database")
                    .detail("The repair wrote to " + header.dsn() + ".")
                    .hint("Check --dsn2.");
        }
        if (server.inRecovery()) {
            throw new PgcmpException("side 2 is a standby, which cannot be written to");
        }
        if (server.linux()) {
            session.endQueriesWithClient();
        }
    }

    /** A batch commits only once its record is whole, so a kill cannot have cut off the record of a committed batch. */
    private void requireUncommitted(Session session, long transaction) {
        if (status(session, transaction).equals("committed")) {
            throw new PgcmpException("the journal is incomplete: its last record is cut off, but that batch committed")
                    .hint("Use a whole copy. If there is none, remove the last line to undo the batches before it.");
        }
    }

    /** Keys are counted only at the end, since a retry finds some restored already and sees the others again. */
    private void revert(JournalFormat.Batch batch) {
        IdentityHashMap<JournalFormat.Key, Written> planned = new IdentityHashMap<>();
        IdentityHashMap<JournalFormat.Key, String> reasons = new IdentityHashMap<>();
        withSession(session -> {
            reasons.keySet().forEach(planned::remove);
            reasons.clear();
            if (!status(session, batch.transaction()).equals("aborted")) {
                TargetTable target = targets.computeIfAbsent(batch.table(), shape -> target(session, shape));
                new UndoBatch(session, target).run(batch.keys(), apply, planned::put, reasons::put);
            }
        });
        String table = new TableName(batch.table().schema(), batch.table().name()).toString();
        for (JournalFormat.Key key : batch.keys()) {
            if (reasons.containsKey(key)) {
                leftAlone++;
                listener.notice("left alone: " + table + " " + Escaping.row(key.key()) + ": " + reasons.get(key));
            } else if (planned.containsKey(key)) {
                written.merge(table, planned.get(key), Written::plus);
            }
        }
    }

    /** Empty where the server no longer knows; then the rows' guards decide. The backend of a killed repair ends within moments. */
    private String status(Session session, long transaction) {
        Deadline deadline = Deadline.after(settings.lockTimeout());
        while (true) {
            String status =
                    session.once(settings, STATUS.formatted(transaction)).get(0).optional("status");
            if (!"in progress".equals(status)) {
                return Objects.toString(status, "");
            }
            if (deadline.hasPassed()) {
                throw new PgcmpException("transaction " + transaction + " of the repair is still open on side 2")
                        .hint("Wait for the repair to end, or end its backend.");
            }
            sessionPool.sleep(Duration.ofMillis(20));
        }
    }

    private TargetTable target(Session session, JournalFormat.Shape shape) {
        TableName name = new TableName(shape.schema(), shape.name());
        session.begin(settings, "");
        Relation relation = Relation.read(session, Set.of(name.name())).get(name);
        if (relation == null) {
            throw new PgcmpException("table \"" + name + "\" no longer exists on side 2");
        }
        Table table =
                requireNonNull(TableReader.read(session, List.of(relation)).get(relation.oid()));
        session.commit();
        List<Column> columns = new ArrayList<>();
        for (String column : shape.columns()) {
            String type = shape.types().get(columns.size());
            columns.add(table.column(column)
                    .filter(found -> found.declared().equals(type))
                    .orElseThrow(
                            () -> new PgcmpException("table \"" + name + "\" was altered on side 2 since the repair")
                                    .detail("It had a column " + Sql.name(column) + " of type " + type + ".")));
        }
        WriteConstraints constraints = WriteConstraints.read(session, table, settings);
        SessionSettings writing = new SessionSettings(shape.timeZone(), shape.searchPath(), settings.lockTimeout());
        boolean replicaRole = constraints.usesReplicaRole(session, table, apply);
        return new TargetTable(
                table, columns, shape.key(), shape.escaped(), writing, constraints, replicaRole, shape.seed());
    }
}
