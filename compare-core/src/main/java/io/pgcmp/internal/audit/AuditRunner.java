package io.pgcmp.internal.audit;

import static java.util.Objects.requireNonNull;

import io.pgcmp.audit.AuditListener;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.audit.config.AuditConfig;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.audit.schedule.ConnectionBudgets;
import io.pgcmp.internal.audit.schedule.ConnectionSlots;
import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.LockFile;
import io.pgcmp.model.Listener;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What the tasks of one process share, and the loop that starts each when its servers have connections free. */
record AuditRunner(
        AuditConfig config,
        ConnectionBudgets budgets,
        AuditMetrics metrics,
        Map<String, String> environment,
        AuditListener listener,
        OutputStream stdout) {

    /** How often the slots that another process holds are tried. */
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /** A shorter wait is not worth a notice: the other process may only be taking its own slots. */
    private static final int POLLS_BEFORE_NOTICE = 10;

    private record Queued(AuditTask task, ConnectionSlots slots) {}

    /** The task's comparison, within its budget. */
    Request request(AuditTask task) {
        return task.request(environment, budgets.jobs(task));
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
    List<Outcome> run(List<AuditTask> tasks) {
        Map<String, Outcome> outcomes = new HashMap<>();
        Consumer<Outcome> record = outcome -> {
            outcomes.put(outcome.name(), outcome);
            listener.ended(outcome);
        };
        Map<String, List<AuditTask>> audits = tasks.stream()
                .collect(Collectors.groupingBy(AuditTask::audit, LinkedHashMap::new, Collectors.toList()));
        Map<String, FileChannel> locks = new HashMap<>();
        try {
            audits.forEach((audit, own) -> lock(own, record).ifPresent(lock -> locks.put(audit, lock)));
            audits.keySet().retainAll(locks.keySet());
            runQueue(queue(audits), outcome -> {
                record.accept(outcome);
                if (requireNonNull(audits.get(outcome.audit())).stream()
                        .allMatch(task -> outcomes.containsKey(task.name()))) {
                    LockFile.release(requireNonNull(locks.remove(outcome.audit())));
                }
            });
        } finally {
            locks.values().forEach(LockFile::release);
        }
        return tasks.stream()
                .map(task -> requireNonNull(outcomes.get(task.name())))
                .toList();
    }

    /** An audit counts as running from now, also while it is queued. */
    private Optional<FileChannel> lock(List<AuditTask> own, Consumer<Outcome> refused) {
        String audit = own.get(0).audit();
        Optional<FileChannel> lock;
        try {
            lock = LockFile.take(config.history().resolve(audit).resolve(".lock"));
        } catch (PgcmpException e) {
            own.forEach(task -> refused.accept(new AuditTaskRun(task, this).refuse(e)));
            return Optional.empty();
        }
        if (lock.isEmpty()) {
            // The history and the metrics are left to the run that is under way.
            PgcmpException running =
                    new PgcmpException("audit \"" + audit + "\" is still running, so it was not started again");
            own.forEach(task -> refused.accept(task.failed(running, null)));
        }
        return lock;
    }

    /** Each audit's first replica, then each audit's second, and so on. */
    private List<Queued> queue(Map<String, List<AuditTask>> audits) {
        return audits.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparing(
                        task -> requireNonNull(audits.get(task.audit())).indexOf(task)))
                .map(task ->
                        new Queued(task, new ConnectionSlots(config.history(), budgets.needs(task), budgets.limits())))
                .toList();
    }

    private void runQueue(List<Queued> queue, Consumer<Outcome> record) {
        WorkerPool.run(WorkerPool.UNLIMITED, failure -> {}, workers -> {
            try {
                startInOrder(new ArrayList<>(queue), workers, record);
            } catch (InterruptedException e) {
                throw WorkerPool.interrupted(e);
            } finally {
                // What still runs may record that it was cancelled before the locks go.
                workers.interruptTasks(Duration.ofMinutes(1));
                queue.forEach(queued -> queued.slots.release());
            }
        });
    }

    /**
     * A task may pass a waiting one, except on the server that this one waits for. Waiting tasks keep their locks only
     * while nothing runs here, so that a process with a long queue cannot keep another process out.
     */
    private void startInOrder(List<Queued> waiting, WorkerPool workers, Consumer<Outcome> record)
            throws InterruptedException {
        BlockingQueue<Outcome> results = new LinkedBlockingQueue<>();
        int running = 0;
        int idlePolls = 0;
        while (running > 0 || !waiting.isEmpty()) {
            Set<String> awaited = new HashSet<>();
            for (Iterator<Queued> rest = waiting.iterator(); rest.hasNext() && running < config.parallel(); ) {
                Queued next = rest.next();
                if (!Collections.disjoint(awaited, budgets.needs(next.task).keySet())) {
                    next.slots.release();
                } else if (tryStart(next, workers, results::add)) {
                    rest.remove();
                    running++;
                } else {
                    awaited.add(next.slots.awaitedServer());
                    if (running > 0) {
                        next.slots.release();
                    }
                }
            }
            idlePolls = running == 0 ? idlePolls + 1 : 0;
            if (idlePolls == POLLS_BEFORE_NOTICE) {
                Queued first = waiting.get(0);
                listener(first.task)
                        .notice("waiting for connections to " + first.slots.awaitedServer()
                                + ", which another audit is using");
            }
            Outcome ended = results.poll(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
            if (ended != null) {
                running--;
                record.accept(ended);
            }
            workers.await(() -> true); // Throws if a task has failed without an outcome.
        }
    }

    /** Returns false if the task has to wait for connections. */
    private boolean tryStart(Queued queued, WorkerPool workers, Consumer<Outcome> results) {
        AuditTaskRun run = new AuditTaskRun(queued.task, this);
        Supplier<Outcome> work;
        try {
            if (!queued.slots.tryTake()) {
                return false;
            }
            work = run::run;
        } catch (PgcmpException e) {
            work = () -> run.refuse(e);
        }
        submit(queued, work, workers, results);
        return true;
    }

    private static void submit(Queued queued, Supplier<Outcome> work, WorkerPool workers, Consumer<Outcome> results) {
        workers.submit(() -> {
            Outcome outcome = work.get();
            queued.slots.release();
            results.accept(outcome);
        });
    }
}
