package io.pgcmp.internal.cutover;

import io.pgcmp.internal.cutover.CheckLog.Checked;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.replication.ReplicationHealth;
import io.pgcmp.internal.run.ComparisonRun;
import io.pgcmp.internal.schema.SchemaReport;
import io.pgcmp.internal.sql.SessionPair;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Note;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import io.pgcmp.model.SignOff.CheckName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The checks that need no write freeze and read no rows. Used once. */
final class RehearsalChecks {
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
        log.run(CheckName.REPLICATION, () -> new ReplicationCheck(plan, wait, settings.rehearsal()).run(health()));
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
        // The warnings have the settings, with their remedies.
        return new Checked(
                "the definitions are the same",
                report.findings().stream()
                        .filter(each -> each.kind() != ObjectKind.SETTING)
                        .toList());
    }

    /** Reads it, the first time. */
    CutoverScope readScope() {
        if (scope == null) {
            scope = new CutoverScope(
                    with(
                            "the catalogs",
                            sessions -> sessions.both(session -> ScopedRelation.read(session, sessionSettings))),
                    plan,
                    settings);
        }
        return scope;
    }

    private Checked coverage() {
        CutoverScope all = readScope();
        List<Finding> findings = new ArrayList<>(
                new CoverageCheck(plan, all, new PublicationRemedies(health(), all, settings, this::isFilledOnSide2))
                        .run());
        findings.addAll(new ReadabilityCheck(all, roles())
                .run(plan, object -> !log.about(object).isEmpty()));
        if (!settings.ignores(ObjectKind.LARGE_OBJECT)) {
            findings.addAll(LargeObjects.findings(largeObjects(), roles()));
        }
        return new Checked(Counted.of(all.tables(Side.ONE).size(), "table") + " published whole", findings);
    }

    private boolean isFilledOnSide2(ScopedRelation table) {
        String sql = "SELECT pg_relation_size(" + table.oid() + ") > 0 AS filled";
        return with(
                "the tables' sizes",
                sessions -> sessions.side2().once(sessionSettings, sql).get(0).flag("filled"));
    }

    Pair<LargeObjects> largeObjects() {
        return with(
                "the large objects", sessions -> sessions.both(session -> LargeObjects.read(session, sessionSettings)));
    }

    private Checked warnings() {
        List<Finding> findings = new ArrayList<>(OperationWarnings.otherSlots(health()));
        String role = roles().side1();
        findings.addAll(with("the settings", sessions -> {
            OperationWarnings operation = new OperationWarnings(sessions, sessionSettings);
            return Stream.of(
                            scope().map(all -> operation.missingStatistics(plan, all))
                                    .orElse(List.of()),
                            SettingWarnings.find(
                                    sessions,
                                    sessionSettings,
                                    plan.servers().side2().database()),
                            operation.noWayBack(),
                            operation.longTransactions(OperationWarnings.LONG_TRANSACTION, role))
                    .flatMap(List::stream)
                    .toList();
        }));
        if (settings.rehearsal()) {
            findings.addAll(FinalCheckCost.warnings(comparison, settings.state()));
        }
        findings.removeIf(finding -> settings.ignores(finding.kind()));
        return new Checked(findings.isEmpty() ? "none" : Counted.of(findings.size(), "warning"), findings);
    }

    private ReplicationHealth health() {
        if (health == null) {
            health = with(
                    "the subscription",
                    sessions -> ReplicationHealth.read(
                            sessions, sessionSettings, plan.topology().namedSubscriptions()));
        }
        return health;
    }

    Pair<String> roles() {
        if (roles == null) {
            roles = with(
                    "the roles",
                    sessions ->
                            sessions.both(session -> session.once(sessionSettings, "SELECT current_user::text AS role")
                                    .get(0)
                                    .text("role")));
        }
        return roles;
    }

    private <T> T with(String what, Function<SessionPair, T> work) {
        return comparison.retry().with(what, work);
    }
}
