package io.pgcmp.internal.cutover;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.cutover.CheckLog.Checked;
import io.pgcmp.internal.plan.ComparisonPlan;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.internal.replication.ReplicationHealth;
import io.pgcmp.internal.replication.ReplicationHealth.SubscriptionState;
import io.pgcmp.internal.replication.SourceDoubt;
import io.pgcmp.internal.replication.Subscription;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Finding.Severity;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Whether the subscriptions run, take their changes from side 1, and keep up. */
final class ReplicationCheck {
    /** A failing worker runs for a moment now and then, but does not catch up. One that merely lags never stops. */
    private static final Duration TIME_TO_PROVE_HEALTH = Duration.ofSeconds(2);

    private final ComparisonPlan plan;
    private final ApplyWait wait;
    private final boolean rehearsal;
    private final List<Finding> findings = new ArrayList<>();

    /** @param rehearsal whether a lag is worth a warning. The real run waits it out */
    ReplicationCheck(ComparisonPlan plan, ApplyWait wait, boolean rehearsal) {
        this.rehearsal = rehearsal;
        this.plan = plan;
        this.wait = wait;
    }

    Checked run(ReplicationHealth health, Supplier<PublicationRemedies> remedies) {
        if (plan.servers().either(ServerFacts::inRecovery)) {
            Side side = plan.servers().side1().inRecovery() ? Side.ONE : Side.TWO;
            String detail = side + " is a standby, which shows neither its primary's sessions nor its replication";
            String database = plan.servers().get(side).database();
            return Checked.of(Finding.undecided(ObjectKind.DATABASE, database, detail, "Connect to the primary."));
        }
        health.subscriptions().forEach(this::checkSubscription);
        if (findings.isEmpty()) {
            checkSources();
        }
        String detail = findings.stream().allMatch(each -> each.severity() == Severity.WARNING) ? checkProgress() : "";
        plan.plans().forEach(table -> checkTable(table, remedies));
        return new Checked(detail, findings);
    }

    /** Where a refresh is due, it is the same one as in the remedies of the coverage. */
    private void checkTable(TablePlan table, Supplier<PublicationRemedies> remedies) {
        for (Finding found : table.replication().findings()) {
            findings.add(table.replication().downstream().stream()
                    .filter(each ->
                            !each.unsubscribed().isEmpty() && each.gaps().get(0).equals(found))
                    .findFirst()
                    .map(each -> remedies.get().subscribe(each.subscription(), table.name()))
                    .map(remedy -> Finding.blocker(found.kind(), found.object(), found.detail(), remedy))
                    .orElse(found));
        }
    }

    private void checkSubscription(SubscriptionState state) {
        Subscription subscription = state.subscription();
        if (!state.enabled()) {
            String enable = subscription.isNative()
                    ? "ALTER SUBSCRIPTION " + Sql.name(subscription.name()) + " ENABLE"
                    : "SELECT pglogical.alter_subscription_enable(" + Sql.literal(subscription.name()) + ", true)";
            findings.add(Finding.blocker(
                    ObjectKind.SUBSCRIPTION, subscription.name(), "the subscription is disabled", enable));
        }
        String slot = requireNonNullElse(subscription.slot(), subscription.name());
        String subscribeAgain = "drop the subscription, empty its tables on side 2, and subscribe again.";
        switch (state.slot()) {
            case ABSENT ->
                findings.add(Finding.blocker(
                        ObjectKind.SLOT,
                        slot,
                        "side 1 has no slot for " + subscription,
                        "Check that --dsn1 is the publisher. If it is, " + subscribeAgain));
            case LOST ->
                findings.add(Finding.blocker(
                        ObjectKind.SLOT,
                        slot,
                        "the slot of " + subscription + " has lost WAL that it needs",
                        "Raise max_slot_wal_keep_size on side 1, " + subscribeAgain));
            case UNRESERVED ->
                findings.add(Finding.blocker(
                        ObjectKind.SLOT,
                        slot,
                        "the next checkpoint removes WAL that the slot of " + subscription + " needs",
                        RemedyText.on(
                                Side.ONE, "ALTER SYSTEM SET max_slot_wal_keep_size = -1; SELECT pg_reload_conf()")));
            case SOUND -> {}
        }
    }

    /** Where it is not known what feeds a table, no LSN tells that nothing is on its way to it. */
    private void checkSources() {
        Map<String, String> tableByCause = new LinkedHashMap<>();
        for (TablePlan table : plan.plans()) {
            SourceDoubt doubt = table.replication().doubt();
            if (doubt != null) {
                tableByCause.putIfAbsent(doubt.cause(), table.name());
            }
        }
        String remedy =
                "Connect to the subscription's own publisher, as a role that may execute pg_current_wal_insert_lsn().";
        tableByCause.forEach(
                (cause, table) -> findings.add(Finding.undecided(ObjectKind.REPLICATION, table, cause, remedy)));
    }

    private String checkProgress() {
        String names = plan.topology().namedSubscriptions().stream()
                .map(Subscription::name)
                .collect(Collectors.joining(", "));
        if (!wait.isPossible()) {
            String detail = "its progress cannot be read, since none of its tables can be compared";
            String remedy = "See to the findings about its tables.";
            findings.add(Finding.undecided(ObjectKind.SUBSCRIPTION, names, detail, remedy));
            return "";
        }
        ApplyWait.Waited waited = wait.forFlushed(Deadline.after(TIME_TO_PROVE_HEALTH));
        if (!waited.applied() && waited.stopped()) {
            String detail = "the apply worker is not running, or is failing: " + waited.troubles();
            String remedy =
                    "See side 2's log. For a duplicate key: pgcmp repair --unblock --table TABLE --filter CONDITION --apply";
            findings.add(Finding.blocker(ObjectKind.SUBSCRIPTION, names, detail, remedy));
        } else if (!waited.applied() && rehearsal) {
            String detail = "side 2 lags by " + Units.size(waited.behind()) + " of WAL, and did not catch up within "
                    + Units.time(TIME_TO_PROVE_HEALTH);
            String remedy =
                    "Let it catch up before the freeze. If the lag does not shrink, look for a lock or a missing index on side 2.";
            findings.add(Finding.warning(ObjectKind.SUBSCRIPTION, names, detail, remedy));
        }
        return names + (plan.topology().namedSubscriptions().size() > 1 ? " are" : " is") + " running, with a lag of "
                + Units.size(Math.max(0, waited.behind()));
    }
}
