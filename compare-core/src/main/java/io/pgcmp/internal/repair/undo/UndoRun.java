package io.pgcmp.internal.repair.undo;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.libpq.ConnectionFactory;
import io.pgcmp.internal.repair.journal.JournalFormat;
import io.pgcmp.internal.repair.journal.JournalReader;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.repair.sql.WriteConstraints;
import io.pgcmp.internal.sql.Session;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Takes a repair back, batch by batch from the last. It keeps no state: side 2's rows tell what is left to do. */
public final class UndoRun {
    /** The function fails for a transaction that the server has not reached, as after a restore from a backup. */
    private static final String STATUS =
            "SELECT CASE WHEN '%1$d' < pg_current_xact_id() THEN pg_xact_status('%1$d') END AS status";

    private final Session session;
    private final SessionSettings settings;
    private final Listener listener;
    private final boolean apply;
    private final Map<JournalFormat.Shape, TargetTable> targets = new HashMap<>();
    private final Map<String, Written> written = new TreeMap<>();
    private long leftAlone;

    private UndoRun(Session session, Request request, Listener listener) {
        this.session = session;
        this.listener = listener;
        settings = SessionSettings.plain(request.get(Options.LOCK_TIMEOUT));
        apply = request.get(RepairOptions.APPLY);
    }

    /** Interrupting the calling thread cancels the batch at hand. */
    public static Undone run(Path journal, Request request, Listener listener) {
        ConnectionFactory dsn = SideSettings.connections(request, Side.TWO);
        try (JournalReader reader = new JournalReader(journal)) {
            Optional<JournalFormat.Header> header = reader.check();
            if (reader.isTorn()) {
                listener.notice("the journal's last record is cut off; if a kill did that, its batch never committed");
            }
            try (Session session = new Session(dsn, Side.TWO);
                    UndoWatchdog watchdog = new UndoWatchdog(session, dsn, request.get(Options.NET_TIMEOUT))) {
                WorkerPool.background(watchdog::watch);
                Supplier<Undone> work = () -> {
                    UndoRun undo = new UndoRun(session, request, listener);
                    header.ifPresent(found -> undo.requireServer(found, dsn));
                    reader.tornTransaction().ifPresent(undo::requireUncommitted);
                    reader.forEachFromLast(undo::revert);
                    return new Undone(undo.written, undo.leftAlone);
                };
                List<Undone> result = new ArrayList<>();
                WorkerPool.forEach(List.of(work), task -> result.add(task.get()), session::abort);
                return result.get(0);
            }
        }
    }

    /** Side 1 holds just the rows that the repair wrote, so no guard would keep an undo from overwriting them. */
    private void requireServer(JournalFormat.Header header, ConnectionFactory dsn) {
        ServerFacts server = ServerFacts.read(session, settings.lockTimeout());
        boolean identified = !header.twin() && server.identified() && ServerFacts.isIdentified(header.identity());
        // An instance ends in the database's OID, which outlasts a restart.
        boolean restarted = header.dsn().equals(dsn.toString())
                && header.instance()
                        .endsWith(server.instance().substring(server.instance().lastIndexOf(' ')));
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

    /** A batch commits only once its record is whole, so no kill can have cut off that of one which did. */
    private void requireUncommitted(long transaction) {
        if (fate(transaction).equals("committed")) {
            throw new PgcmpException("the journal is incomplete: its last record is cut off, but that batch committed")
                    .hint("Use a whole copy. If there is none, remove the last line to undo the batches before it.");
        }
    }

    private void revert(JournalFormat.Batch batch) {
        if (fate(batch.transaction()).equals("aborted")) {
            return;
        }
        TargetTable target = targets.computeIfAbsent(batch.table(), this::target);
        String table = target.table().name().toString();
        Written done = new UndoBatch(session, target, apply, (key, reason) -> {
                    leftAlone++;
                    listener.notice("left alone: " + table + " " + Escaping.row(key.key()) + ": " + reason);
                })
                .run(batch.groups());
        if (done.total() > 0) {
            written.merge(table, done, Written::plus);
        }
    }

    /** Empty where the server no longer knows; then the rows' guards decide. The backend of a killed repair ends within moments. */
    private String fate(long transaction) {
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
            session.script("SELECT pg_catalog.pg_sleep(0.02)");
        }
    }

    private TargetTable target(JournalFormat.Shape shape) {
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
        return new TargetTable(
                table,
                columns,
                shape.key(),
                shape.escaped(),
                new SessionSettings(shape.timeZone(), shape.searchPath(), settings.lockTimeout()),
                constraints,
                constraints.usesReplicaRole(session, table, apply),
                shape.seed());
    }
}
