package io.pgcmp.internal.audit;

import static java.util.Objects.requireNonNull;

import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.io.TempFile;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.recheck.Snapshots;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import io.pgcmp.model.TableResult;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What {@code --check} does for one task: all that a run would do before it reads a row, leaving no file behind. */
final class AuditCheckRun {
    private AuditCheckRun() {}

    static Outcome of(AuditTask task, AuditRunner runner) {
        try (TempFile tempFile = new TempFile()) {
            checkCanMake(runner.config().history().resolve(task.name()));
            task.options().find(Options.STATE).ifPresent(AuditCheckRun::checkCanMake);
            task.outputs().files().values().forEach(AuditCheckRun::checkCanWrite);
            runner.metrics().file(task).ifPresent(AuditCheckRun::checkCanWrite);
            List<TableResult> tables =
                    ComparisonRun.open(runner.request(task), runner.listener(task), tempFile, AuditCheckRun::tryAll);
            List<String> errors = tables.stream()
                    .flatMap(table -> table.namedError().stream())
                    .toList();
            return task.withoutRows(tables.size(), errors, null);
        } catch (PgcmpException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e;
            }
            return task.failed(e, null);
        }
    }

    private static List<TableResult> tryAll(ComparisonRun comparison) {
        List<TableResult> tables = new ArrayList<>(comparison.comparisonPlan().decided());
        for (TablePlan plan : comparison.comparisonPlan().plans()) {
            try {
                comparison.retry().with(plan.name(), sessions -> sessions.both(session -> tryToRead(session, plan)));
                tables.add(plan.result(Method.BLOCKS, Counts.ZERO, Duration.ZERO, List.of(), List.of()));
            } catch (PgcmpException e) {
                comparison.context().sessionPool().checkRunning();
                tables.add(TableResult.failed(plan.name(), e));
            }
        }
        tables.addAll(comparison.checkCatalogs().tables());
        return tables;
    }

    /**
     * Starts the run's own query, so that the server checks all that it would: row security, the rights behind a view,
     * the filter. A foreign server checks nothing until a row is asked for, and each large object has rights of its own.
     */
    private static boolean tryToRead(Session session, TablePlan plan) {
        Side side = session.side();
        Snapshots.begin(session, plan);
        session.script(plan.select(side, String.join(", ", plan.fields(side))) + " LIMIT 0");
        Relation relation = plan.tables().get(side).relation();
        if (relation.kind() == Relation.RelationKind.FOREIGN_TABLE) {
            session.script("SELECT" + plan.from(side) + " LIMIT 1");
        } else if (relation.equals(Table.largeObjects().relation())) {
            session.script("SELECT count(lo_get(oid, 0, 0)) FROM pg_largeobject_metadata");
        }
        session.commit();
        return true;
    }

    static void checkCanWrite(Path file) {
        if (!OutputTarget.isInPlace(file)) {
            OutputTarget.open(file, OutputStream.nullOutputStream()).close();
        }
    }

    private static void checkCanMake(Path directory) {
        Path existing = directory.toAbsolutePath();
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            throw new PgcmpException("could not write in \"" + directory + "\"")
                    .detail("\"" + existing + "\" is not a directory that this user may write to.");
        }
    }
}
