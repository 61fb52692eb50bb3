package io.pgcmp.internal.schema;

import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.internal.text.Log;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.Severity;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares the definitions of two databases.
 *
 * <p>Each side is read in one snapshot, but the functions that print definitions see later DDL. That cannot hide a
 * difference which lasted through the reading. It can show one that never was:
 *
 * <ol>
 *   <li>The snapshot is taken, and shows a table with its index on column a.
 *   <li>Someone renames a to b.
 *   <li>The table is listed with column a, and its index is printed with column b.
 * </ol>
 *
 * So findings count only if the catalogs stood still, and otherwise both sides are read again.
 */
public final class SchemaComparison {
    private static final int MAX_READINGS = 4;

    private static final String NOT_COMPARED =
            "not among the definitions compared: passwords, tablespaces, publications, subscriptions, large objects, "
                    + "what was added to an extension's tables or the system's schemas, and the built-in roles' own settings and memberships";

    private SchemaComparison() {}

    /** The sessions are in no transaction, before and after. */
    public static SchemaReport compare(SessionPair sessions, SchemaSettings settings) {
        Set<Finding> inEveryReading = new HashSet<>();
        for (int reading = 1; ; reading++) {
            SchemaReport report = read(sessions, settings);
            if (report.findings().isEmpty()) {
                sessions.each(Session::commit);
                return report;
            }
            if (sessions.both(session -> CatalogVersion.commitUnchanged(session, settings.lockTimeout()))
                    .both(same -> same)) {
                return report;
            }
            Set<Finding> latest = Set.copyOf(report.findings());
            if (reading == 1) {
                inEveryReading.addAll(latest);
            }
            inEveryReading.retainAll(latest);
            if (reading == MAX_READINGS) {
                List<Finding> findings = new ArrayList<>(report.findings());
                findings.replaceAll(each -> inEveryReading.contains(each) ? each : unconfirmed(each));
                return new SchemaReport(findings, report.notes());
            }
            Log.debug("reading the definitions again, as the catalogs have changed");
        }
    }

    private static Finding unconfirmed(Finding finding) {
        Severity severity = finding.severity() == Severity.WARNING ? Severity.WARNING : Severity.UNDECIDED;
        String detail = "DDL kept running while it was read; at the last reading: " + finding.detail();
        String remedy = "Compare again when no DDL is running.";
        return new Finding(finding.kind(), finding.object(), severity, detail, remedy, finding.attributes());
    }

    private static SchemaReport read(SessionPair sessions, SchemaSettings settings) {
        Pair<Integer> versions = Pair.of(side -> sessions.get(side).majorVersion());
        DefinitionSelection selection = new DefinitionSelection(
                sessions.both(session -> read(session, Math.min(versions.side1(), versions.side2()), settings)),
                settings);
        Pair<Definitions> selected = selection.selected();
        return new SchemaReport(
                DefinitionFindings.of(selected, new DefinitionRule(versions, settings.ignored())),
                notes(selected.map(side -> Units.number(side.all().size())), selection.managedNames(), settings));
    }

    private static Definitions read(Session session, int commonVersion, SchemaSettings settings) {
        try {
            Definitions definitions = DefinitionReader.read(session, commonVersion, settings);
            if (session.side() == Side.ONE) {
                settings.names().requireOnSide1(session);
            }
            return definitions;
        } catch (PgcmpException e) {
            if (e.sqlState().equals(SqlStates.LOCK_NOT_AVAILABLE)) {
                String within = Units.time(settings.lockTimeout());
                throw new PgcmpException("could not read the definitions on " + session.side() + " within " + within, e)
                        .detail(
                                "Another session holds an ACCESS EXCLUSIVE lock on a table, and printing a definition waits for it.")
                        .hint("Try again later, or raise --lock-timeout.");
            }
            // An object that is dropped while it is being printed gives "cache lookup failed", or is not found.
            throw e.sqlState().matches("XX000|42P01|42703|42704|42883") ? e.retryable() : e;
        }
    }

    private static List<Note> notes(Pair<String> counts, SortedSet<String> managed, SchemaSettings settings) {
        List<Note> notes = new ArrayList<>();
        notes.add(Note.Code.DEFINITIONS.note(
                counts.side1() + " definitions on side 1 and " + counts.side2() + " on side 2 were compared"));
        notes.add(Note.Code.LEFT_OUT.note(NOT_COMPARED));
        if (!settings.ignored().isEmpty()) {
            notes.add(Note.Code.EXCLUDED_KINDS.note("left out by --ignore: "
                    + joined(settings.ignored().stream().sorted())));
        }
        if (!settings.excludedTables().isEmpty()) {
            notes.add(Note.Code.EXCLUDED_TABLES.note(
                    "definitions left out by --exclude-table: " + joined(settings.excludedTables().stream())));
        }
        if (!managed.isEmpty()) {
            notes.add(Note.Code.LEFT_OUT.note("left out as a managed service's: " + String.join(", ", managed)));
        }
        return notes;
    }

    private static String joined(Stream<?> values) {
        return values.map(Object::toString).collect(Collectors.joining(", "));
    }
}
