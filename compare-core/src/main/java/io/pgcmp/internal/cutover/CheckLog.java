package io.pgcmp.internal.cutover;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.internal.concurrent.Deadline;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.sql.SessionPool;
import io.pgcmp.internal.sql.SqlStates;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Finding.Severity;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.SignOff;
import io.pgcmp.model.SignOff.CheckName;
import io.pgcmp.model.SignOff.CheckOutcome;
import io.pgcmp.model.Status;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the checks one after another, and keeps what each found. One that cannot be made is undecided. */
final class CheckLog {
    static final String WAIT_LONGER = "Run again, with a longer --timeout if need be.";

    /** @param detail what holds if none of the findings is worse than a warning */
    record Checked(String detail, List<Finding> findings) {
        static Checked of(Finding only) {
            return new Checked(only.detail(), List.of(only));
        }
    }

    private final String database;
    private final Map<CheckName, CheckOutcome> outcomes = new EnumMap<>(CheckName.class);
    private final Set<Finding> findings = new LinkedHashSet<>();
    private final PgcmpException timedOut = new PgcmpException("--timeout has passed");
    private volatile boolean outOfTime;
    private String waitingFor = "";

    CheckLog(String database) {
        this.database = database;
    }

    /** At the deadline, cancels whatever check is running. */
    void stopAt(Deadline deadline, SessionPool sessionPool) {
        WorkerPool.background(() -> {
            sessionPool.sleep(deadline.remaining());
            outOfTime = true;
            sessionPool.stop(timedOut);
        });
    }

    /** What to say if the time runs out during this check. */
    void waitingFor(String reason) {
        waitingFor = ": " + reason;
    }

    /** Returns whether the check passed. It may be run again, and then ends as the worst of its runs. */
    boolean run(CheckName name, Supplier<Checked> check) {
        return prepare(name, check).filter(checked -> keep(name, checked)).isPresent();
    }

    private boolean keep(CheckName name, Checked checked) {
        waitingFor = "";
        findings.addAll(checked.findings());
        Status status = checked.findings().stream().map(Finding::status).reduce(Status.MATCH, Status::worse);
        String detail = status == Status.MATCH ? checked.detail() : describeWorst(checked.findings(), status);
        outcomes.merge(
                name,
                new CheckOutcome(name, status, detail),
                (first, second) -> first.status().compareTo(second.status()) > 0 ? first : second);
        return status == Status.MATCH;
    }

    /** A step that can fail a check, but not pass it. Returns whether it found nothing. */
    boolean probe(CheckName name, Supplier<List<Finding>> step) {
        return prepare(name, step)
                .filter(found -> found.isEmpty() || keep(name, new Checked("", found)))
                .isPresent();
    }

    /** What a check needs first. If that cannot be had, the check is undecided. */
    <T> Optional<T> prepare(CheckName name, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (PgcmpException e) {
            keep(name, Checked.of(notMade(name, e)));
            return Optional.empty();
        }
    }

    private Finding notMade(CheckName name, PgcmpException failure) {
        if (outOfTime) {
            String detail = "not proven within --timeout" + waitingFor;
            return Finding.undecided(ObjectKind.DATABASE, database, detail, WAIT_LONGER);
        }
        if (!SqlStates.refused(failure)) {
            throw failure;
        }
        String remedy = "Grant the role SELECT or EXECUTE on what the server names, or run as a role that has it.";
        String detail = "the check \"" + name + "\" could not be made: " + failure.getMessage();
        Severity severity = name == CheckName.WARNINGS ? Severity.WARNING : Severity.UNDECIDED;
        return new Finding(ObjectKind.DATABASE, database, severity, detail, requireNonNullElse(failure.hint(), remedy));
    }

    private static String describeWorst(List<Finding> findings, Status status) {
        List<Finding> worst =
                findings.stream().filter(each -> each.status() == status).toList();
        return worst.get(0).object() + ": " + worst.get(0).detail()
                + (worst.size() > 1 ? " (and " + (worst.size() - 1) + " more)" : "");
    }

    /** The findings about this object that bear on the verdict. */
    List<Finding> about(String object) {
        return findings.stream()
                .filter(each -> each.status() != Status.MATCH && each.object().equals(object))
                .toList();
    }

    boolean hasBlocker() {
        return findings.stream().anyMatch(each -> each.severity() == Severity.BLOCKER);
    }

    boolean passed(CheckName name) {
        CheckOutcome outcome = outcomes.get(name);
        return outcome != null && outcome.status() == Status.MATCH;
    }

    List<Finding> findings() {
        return List.copyOf(findings);
    }

    /** Has an outcome for each check of this kind of run, whether it was reached or not. */
    SignOff signOff(CutoverSettings settings, @Nullable String lsn, List<String> leftOut) {
        List<CheckOutcome> all = Stream.of(CheckName.values())
                .filter(name -> !settings.rehearsal() || name.compareTo(CheckName.WARNINGS) <= 0)
                .map(name -> outcomes.getOrDefault(name, new CheckOutcome(name, Status.INCONCLUSIVE, "not checked")))
                .toList();
        return new SignOff(settings.rehearsal(), lsn, settings.selected(), leftOut, all);
    }
}
