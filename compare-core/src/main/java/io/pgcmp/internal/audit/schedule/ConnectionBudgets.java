package io.pgcmp.internal.audit.schedule;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.audit.config.AuditConfig;
import io.pgcmp.internal.audit.config.AuditTask;
import io.pgcmp.internal.audit.config.ConfiguredServer;
import io.pgcmp.model.PgcmpException;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** How many connections each server grants, and how many of them each task takes. Servers go by their address. */
public final class ConnectionBudgets {

    private final Map<ConfiguredServer, String> addresses = new HashMap<>();
    private final Map<String, Integer> limits = new HashMap<>();

    public ConnectionBudgets(AuditConfig config, Map<String, String> environment) {
        config.servers().forEach(server -> addresses.put(server, server.address(environment)));
        for (AuditTask task : config.tasks()) {
            task.servers().forEach(server -> addresses.computeIfAbsent(server, inline -> inline.address(environment)));
        }
        addresses.forEach(
                (server, address) -> server.connections().ifPresent(limit -> limits.merge(address, limit, Math::min)));
        // Without a budget, a server grants what its largest comparison needs.
        Map<String, Integer> largest = new HashMap<>();
        config.tasks().forEach(task -> needs(task).forEach((address, need) -> largest.merge(address, need, Math::max)));
        largest.forEach(limits::putIfAbsent);
    }

    public Map<String, Integer> limits() {
        return limits;
    }

    /** Never more than a server grants, so that every task can start some time. */
    public SortedMap<String, Integer> needs(AuditTask task) {
        int connections = Math.max(0, jobsThatFit(task) + 1); // One is the monitor's.
        SortedMap<String, Integer> needs = sidesByServer(task);
        needs.replaceAll((address, sides) -> sides * connections);
        return needs;
    }

    /** The task's jobs, or as many as fit. */
    public int jobs(AuditTask task) {
        int jobs = jobsThatFit(task);
        if (jobs < 1) {
            throw new PgcmpException("both sides are on one server, whose budget is too small for a comparison")
                    .hint("Give it at least 4 connections.");
        }
        return jobs;
    }

    private int jobsThatFit(AuditTask task) {
        int jobs = task.wantedJobs();
        for (Map.Entry<String, Integer> server : sidesByServer(task).entrySet()) {
            jobs = Math.min(jobs, limits.getOrDefault(server.getKey(), Integer.MAX_VALUE) / server.getValue() - 1);
        }
        return jobs;
    }

    private SortedMap<String, Integer> sidesByServer(AuditTask task) {
        SortedMap<String, Integer> sides = new TreeMap<>();
        task.servers().forEach(server -> sides.merge(requireNonNull(addresses.get(server)), 1, Integer::sum));
        return sides;
    }
}
