package io.pgcmp.internal.cutover;

import io.pgcmp.internal.cutover.CheckLog.Checked;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.replication.ReplicationHealth;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.schema.SchemaReport;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.model.SignOff.CheckName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The checks that need no write freeze and read no rows. Used once. */
final class RehearsalChecks {
    private static final String FILLED = "SELECT oid FROM unnest(%s::oid[]) oid WHERE pg_relation_size(oid) > 0";

    private final ComparisonRun comparison;
    private final ComparisonPlan plan;
    private final CutoverSettings settings;
    private final SessionSettings sessionSettings;
    private final CheckLog log;
    private final ApplyWait wait;
    private final Supplier<SchemaReport> definitions;
    private final List<Note> notes = new ArrayList<>();
    private @Nullable ReplicationHealth health;
    private @Nullable CutoverScope scope;
    private @Nullable Pair<String> roles;
    private @Nullable PublicationRemedies remedies;

    RehearsalChecks(
            ComparisonRun comparison,
            CutoverSettings settings,
            CheckLog log,
            ApplyWait wait,
            Supplier<SchemaReport> definitions) {
        this.definitions = definitions;
        this.comparison = comparison;
        this.settings = settings;
        this.log = log;
        this.wait = wait;
        plan = comparison.comparisonPlan();
        sessionSettings = settings.sessions();
    }

    void run() {
        log.run(
                CheckName.REPLICATION,
                () -> new ReplicationCheck(plan, wait, settings.rehearsal()).run(health(), this::remedies));
        // Before the coverage, which then need not name a missing table or column again.
        log.run(CheckName.DEFINITIONS, this::definitions);
        log.run(CheckName.COVERAGE, this::coverage);
        log.run(CheckName.WARNINGS, this::warnings);
    }

    List<Note> notes() {
        return notes;
    }

    /** Empty if the catalogs could not be read. */
    Optional<CutoverScope> scope() {
        return Optional.ofNullable(scope);
    }

    private Checked definitions() {
        SchemaReport report = definitions.get();
        notes.addAll(report.notes());
        List<Finding> findings = new ArrayList<>(report.findings());
        findings.removeIf(each -> each.kind() == ObjectKind.SETTING); // The warnings have them, with their remedies.
        return new Checked("the definitions are the same", findings);
    }

    /** Reads it, the first time. */
    CutoverScope readScope() {
        if (scope == null) {
            Pair<Map<Long, ScopedRelation>> stored =
                    onBoth("the catalogs", session -> ScopedRelation.read(session, sessionSettings));
            scope = new CutoverScope(stored, roles(), plan, settings);
        }
        return scope;
    }

    private Checked coverage() {
        CutoverScope all = readScope();
        List<Finding> findings = new ArrayList<>(new CoverageCheck(all, remedies()).run());
        findings.addAll(
                new ReadabilityCheck(all).run(object -> !log.about(object).isEmpty()));
        if (!settings.ignores(ObjectKind.LARGE_OBJECT)) {
            findings.addAll(LargeObjects.findings(LargeObjects.read(comparison.retry(), sessionSettings), roles()));
        }
        return new Checked(Counted.of(all.tables(Side.ONE).size(), "table") + " published whole", findings);
    }

    private PublicationRemedies remedies() {
        if (remedies == null) {
            remedies = new PublicationRemedies(
                    health(), readScope(), settings, !health().twoPhase() && isCopySafe(readScope()));
        }
        return remedies;
    }

    /** A first copy fails on the rows that it finds, or doubles them. */
    private boolean isCopySafe(CutoverScope all) {
        List<Long> waiting = all.tables(Side.ONE).stream()
                .filter(table -> !all.isSubscribed(table))
                .flatMap(table -> all.onSide2(table).stream())
                .map(ScopedRelation::oid)
                .toList();
        String sql = FILLED.formatted(Sql.array(waiting));
        return waiting.isEmpty()
                || with("the tables' sizes", sessions -> sessions.side2().once(sessionSettings, sql))
                        .isEmpty();
    }

    private Checked warnings() {
        List<Finding> findings = new ArrayList<>(OperationWarnings.otherSlots(health()));
        String role = roles().side1();
        findings.addAll(with("the settings", sessions -> {
            OperationWarnings operation = new OperationWarnings(sessions, sessionSettings);
            List<Finding> found = new ArrayList<>();
            scope().ifPresent(all -> found.addAll(operation.missingStatistics(all)));
            found.addAll(SettingWarnings.find(
                    sessions, sessionSettings, plan.servers().side2().database()));
            found.addAll(operation.noWayBack());
            found.addAll(operation.longTransactions(OperationWarnings.LONG_TRANSACTION, role));
            return found;
        }));
        if (settings.rehearsal()) {
            findings.addAll(FinalCheckCost.warnings(comparison, settings.state()));
        }
        findings.removeIf(finding -> settings.ignores(finding.kind()));
        return new Checked(findings.isEmpty() ? "none" : Counted.of(findings.size(), "warning"), findings);
    }

    private ReplicationHealth health() {
        if (health == null) {
            List<Subscription> named = plan.topology().namedSubscriptions();
            health = with("the subscription", sessions -> ReplicationHealth.read(sessions, sessionSettings, named));
        }
        return health;
    }

    private Pair<String> roles() {
        if (roles == null) {
            roles = onBoth("the roles", session -> session.once(sessionSettings, "SELECT current_user::text AS role"))
                    .map(rows -> rows.get(0).text("role"));
        }
        return roles;
    }

    private <T> Pair<T> onBoth(String what, Function<Session, T> work) {
        return with(what, sessions -> sessions.both(work));
    }

    private <T> T with(String what, Function<SessionPair, T> work) {
        return comparison.retry().with(what, work);
    }
}
