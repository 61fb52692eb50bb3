package io.pgcmp.internal.audit.schedule;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The queue of one process. A task gets all its connections at once or none, so tasks cannot wait for each other. One
 * may pass those ahead of it only with connections that they do not need, so none starves.
 */
public final class AuditQueue<T> {
    private final List<T> waiting;
    private final Function<T, Map<String, Integer>> needs;
    private final Map<String, Integer> free;
    private final int maxRunning;
    private int running;

    /** Each group's first task is queued, then each group's second, and so on. */
    public AuditQueue(
            Collection<List<T>> groups,
            Function<T, Map<String, Integer>> needs,
            Map<String, Integer> limits,
            int maxRunning) {
        waiting = new ArrayList<>();
        int rounds = groups.stream().mapToInt(List::size).max().orElse(0);
        for (int round = 0; round < rounds; round++) {
            for (List<T> group : groups) {
                group.stream().skip(round).findFirst().ifPresent(waiting::add);
            }
        }
        this.needs = needs;
        this.free = new HashMap<>(limits);
        this.maxRunning = maxRunning;
    }

    /** Takes the tasks that may start now off the queue. */
    public List<T> start() {
        List<T> started = new ArrayList<>();
        Map<String, Integer> unclaimed = new HashMap<>(free);
        for (Iterator<T> queue = waiting.iterator(); queue.hasNext() && running < maxRunning; ) {
            T task = queue.next();
            add(unclaimed, task, -1);
            if (needs.apply(task).keySet().stream().allMatch(server -> unclaimed.getOrDefault(server, 0) >= 0)) {
                queue.remove();
                add(free, task, -1);
                running++;
                started.add(task);
            }
        }
        return started;
    }

    public void end(T task) {
        add(free, task, 1);
        running--;
    }

    public boolean isOver() {
        return waiting.isEmpty() && running == 0;
    }

    private void add(Map<String, Integer> connections, T task, int sign) {
        needs.apply(task).forEach((server, need) -> connections.merge(server, sign * need, Integer::sum));
    }
}
