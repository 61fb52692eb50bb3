package io.pgcmp.internal.audit;

import static java.util.Objects.requireNonNull;

import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.config.AuditConfig;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.audit.schedule.AuditQueue;
import io.pgcmp.internal.audit.schedule.ConnectionBudgets;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.LockFile;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** What the tasks of one process share, and the loop that starts each in its turn. */
public record AuditRunner(
        AuditConfig config,
        ConnectionBudgets budgets,
        AuditMetrics gauges,
        Map<String, String> environment,
        AuditListener listener,
        OutputStream stdout) {

    private record Ended(AuditTask task, Outcome outcome) {}

    /** The task's comparison, within its budget. */
    Request request(AuditTask task) {
        int jobs = budgets.jobs(task);
        return task.request(environment)
                .with(Options.JOBS, Integer.toString(jobs))
                .with(
                        Options.MIN_JOBS,
                        Integer.toString(Math.min(jobs, task.options().get(Options.MIN_JOBS))));
    }

    Listener listener(AuditTask task) {
        return new Listener() {
            @Override
            public void notice(String message) {
                listener.notice(task.name() + ": " + message);
            }
        };
    }

    /** Returns the outcomes in the order of the tasks. */
    public List<Outcome> run(List<AuditTask> tasks) {
        Map<AuditTask, Outcome> outcomes = new HashMap<>();
        Consumer<Ended> record = ended -> {
            outcomes.put(ended.task, ended.outcome);
            listener.ended(ended.outcome);
        };
        Map<String, List<AuditTask>> audits = tasks.stream()
                .collect(Collectors.groupingBy(AuditTask::audit, LinkedHashMap::new, Collectors.toList()));
        Map<String, FileChannel> locks = new HashMap<>();
        try {
            audits.forEach((audit, own) -> lock(own, record).ifPresent(lock -> locks.put(audit, lock)));
            audits.keySet().retainAll(locks.keySet());
            inTurns(new AuditQueue<>(audits.values(), budgets::needs, budgets.limits(), config.parallel()), ended -> {
                record.accept(ended);
                if (outcomes.keySet().containsAll(audits.get(ended.task.audit()))) {
                    LockFile.release(requireNonNull(locks.remove(ended.task.audit())));
                }
            });
        } finally {
            locks.values().forEach(LockFile::release);
        }
        return tasks.stream().map(task -> requireNonNull(outcomes.get(task))).toList();
    }

    /** An audit counts as running from now, also while it waits for its turn. */
    private Optional<FileChannel> lock(List<AuditTask> own, Consumer<Ended> refused) {
        String audit = own.get(0).audit();
        Optional<FileChannel> lock;
        try {
            lock = LockFile.take(config.history().resolve(audit).resolve(".lock"));
        } catch (PgcmpException e) {
            own.forEach(task -> refused.accept(new Ended(task, new AuditTaskRun(task, this).refuse(e))));
            return Optional.empty();
        }
        if (lock.isEmpty()) {
            // The history and the metrics are left to the run that is under way.
            PgcmpException running =
                    new PgcmpException("audit \"" + audit + "\" is still running, so it was not started again");
            own.forEach(task -> refused.accept(new Ended(task, task.failed(running, null))));
        }
        return lock;
    }

    private void inTurns(AuditQueue<AuditTask> turns, Consumer<Ended> record) {
        Queue<Ended> results = new ConcurrentLinkedQueue<>();
        WorkerPool.run(WorkerPool.UNLIMITED, failure -> {}, workers -> {
            try {
                while (!turns.isOver()) {
                    turns.start()
                            .forEach(task -> workers.submit(
                                    () -> results.add(new Ended(task, new AuditTaskRun(task, this).run()))));
                    workers.await(() -> !results.isEmpty());
                    Ended ended = results.remove();
                    turns.end(ended.task);
                    record.accept(ended);
                }
            } finally {
                // What still runs may record that it was cancelled before the locks go.
                workers.interruptTasks(Duration.ofMinutes(1));
            }
        });
    }
}
