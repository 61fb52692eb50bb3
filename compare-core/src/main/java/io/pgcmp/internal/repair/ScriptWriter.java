package io.pgcmp.internal.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.repair.sql.EditStatement;
import io.pgcmp.internal.repair.sql.GuardedStatements;
import io.pgcmp.internal.repair.sql.RowEdit;
import io.pgcmp.internal.repair.sql.TargetTable;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Result;
import io.pgcmp.model.Run;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a repair as a script for psql, with the statements and guards that {@link DirectWriter} would run. */
final class ScriptWriter implements RepairWriter {

    private static final int MAX_REMARK_CHARACTERS = 200;

    private static final String HEAD = """
            -- pgcmp repair script, version 1, written %s
            -- side 1: %s
            -- side 2: %s
            --
            -- Run it on side 2: psql -X -f FILE
            --
            -- A row is written only if it is still as it was compared: pgcmp_was is the digest that it must have, and
            -- pgcmp_copies the number of rows there must be. Each statement prints how many it left alone.
            -- Unlike "pgcmp repair --apply", a script keeps no journal and cannot see what side 1 has done since it
            -- was written. If side 1 is in use, prefer --apply.

            \\set ON_ERROR_STOP on
            \\set QUIET on
            \\encoding UTF8
            """;

    /** The system identifier outlasts a restart. It is no proof where side 1 is a clone, and may be revoked. */
    private static final String RIGHT_SERVER = """
            BEGIN
              IF %s = %%s THEN
                RETURN;
              ELSIF %%s OR NOT has_function_privilege('pg_control_system()', 'EXECUTE') THEN
                RAISE EXCEPTION 'this script was written for another server, or before a restart'
                  USING DETAIL = 'Only the running server identifies side 2: it is a clone of side 1, or pg_control_system() may not be called.';
              ELSIF (SELECT system_identifier FROM pg_control_system()) || '/' || current_database() <> %%s THEN
                RAISE EXCEPTION 'this script was written for another server or database';
              END IF;
            END""".formatted(ServerFacts.INSTANCE);

    private final OutputStream out;
    private final int majorVersion;

    ScriptWriter(
            OutputStream out, Run run, Pair<ServerFacts> servers, SessionSettings settings, List<String> warnings) {
        this.out = out;
        majorVersion = servers.side2().majorVersion();
        Pair<String> dsns = run.servers().map(server -> Escaping.printable(server.dsn()));
        print(HEAD.formatted(run.started(), dsns.side1(), dsns.side2()));
        String guard = RIGHT_SERVER.formatted(
                Sql.literal(servers.side2().instance()),
                RepairGuard.areTwins(servers) || !servers.side2().identified(),
                Sql.literal(servers.side2().identity()));
        print(begin(settings) + "DO " + Sql.literal(guard) + ";\nCOMMIT;\n");
        warnings.forEach(this::remark);
    }

    /** Ends the script with what it does not repair. */
    void end(Result remaining) {
        for (TableResult table : remaining.tables()) {
            String prefix = table.table() + ": ";
            table.findings().forEach(finding -> remark(prefix + finding.describe()));
            table.notes().forEach(note -> remark(prefix + note));
            if (table.error() != null) {
                remark(prefix + table.error());
            }
        }
        remark("end of the script");
    }

    private void remark(String text) {
        print("\n-- " + Escaping.printable(text) + "\n");
    }

    @Override
    public Set<KeyRepair> write(
            SessionPair sessions, ColumnMapping mapping, InFlightGuard guard, List<KeyGroup> groups) {
        List<KeyRepair> keyRepairs = KeyGroup.keyRepairs(groups);
        Set<KeyRepair> changed = new HashSet<>();
        if (mapping.plan().mode() != ReplicationMode.NONE) {
            changed.addAll(guard.changed(sessions.side2(), keyRepairs));
            changed.addAll(guard.changed(sessions.side1(), keyRepairs));
        }
        if (changed.isEmpty()) {
            TargetTable target = mapping.target();
            remark("table " + target.table().name());
            print(begin(target.settings()));
            target.writersLock().ifPresent(sql -> print(sql + " \\gset\n"));
            print(target.preparation() + ";\n");
            EditStatement.of(target, KeyGroup.edits(groups)).forEach(step -> print(target, step));
            target.deferredChecks().forEach(sql -> print(sql + ";\n"));
            print("COMMIT;\n");
        }
        return changed;
    }

    @Override
    public void run(Session side2, SessionSettings settings, String sql) {
        print("\n" + begin(settings) + sql + ";\nCOMMIT;\n");
    }

    private String begin(SessionSettings settings) {
        return "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE;\n"
                + settings.sql(majorVersion).strip() + "\n";
    }

    private void print(TargetTable target, EditStatement step) {
        GuardedStatements statements = new GuardedStatements(target);
        List<String> names = target.names();
        String done = switch (step.kind()) {
            case DELETE -> "deleted";
            case UPDATE, REPLACE -> "updated";
            case INSERT -> "inserted";
        };
        List<String> remarks =
                step.edits().stream().map(edit -> before(names, step, edit)).toList();
        print("\nWITH ");
        statements.valuesList(step).readable(remarks, this::print);
        print(",\n" + statements.write(step)
                + "\nSELECT count(*) AS " + done + ", " + step.edits().size()
                + " - count(*) AS left_alone FROM written;\n");
    }

    /** The old values of the columns that are written, or of a whole row that is deleted. */
    private static String before(List<String> names, EditStatement step, RowEdit edit) {
        TextTuple old = edit.old();
        if (old == null) {
            return "";
        }
        List<@Nullable String> shown = new ArrayList<>();
        for (String name : step.kind() == RowEdit.Operation.DELETE ? names : step.columns()) {
            int place = names.indexOf(name);
            shown.add(old.length(place) == TextTuple.NULL ? null : old.piece(place, 0, 4 * MAX_REMARK_CHARACTERS));
        }
        String row = Escaping.row(shown);
        return "was " + (row.length() > MAX_REMARK_CHARACTERS ? row.substring(0, MAX_REMARK_CHARACTERS) + "..." : row);
    }

    private synchronized void print(String text) {
        try {
            out.write(text.getBytes(UTF_8));
        } catch (IOException e) {
            throw PgcmpException.io("write the script", e);
        }
    }
}
