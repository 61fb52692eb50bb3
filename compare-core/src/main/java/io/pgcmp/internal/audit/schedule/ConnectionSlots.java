package io.pgcmp.internal.audit.schedule;

import io.pgcmp.internal.io.LockFile;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * One task's connections, taken from budgets that hold for all processes with the same history directory. A server has
 * a lock file for each connection that it grants.
 *
 * <p>Only the task that holds a server's queue lock may take its slots, and it keeps that lock until it has enough, so
 * small tasks cannot starve a large one. All tasks go through the servers in the same order, so there is no deadlock.
 */
public final class ConnectionSlots {

    private final Path history;
    private final Map<String, Integer> needs;
    private final SortedMap<String, Integer> missing;
    private final Map<String, Integer> limits;
    private final List<FileChannel> held = new ArrayList<>();
    private Optional<FileChannel> queueLock = Optional.empty();

    /** Both maps go by the server's address. */
    public ConnectionSlots(Path history, Map<String, Integer> needs, Map<String, Integer> limits) {
        this.history = history;
        this.needs = needs;
        this.missing = new TreeMap<>(needs);
        this.limits = limits;
    }

    /** Takes what is free now, and keeps it. Returns whether the task has all that it needs. */
    public boolean tryTake() {
        while (!missing.isEmpty() && tryTake(awaitedServer())) {
            missing.remove(awaitedServer());
            leaveQueue();
        }
        return missing.isEmpty();
    }

    /** The address of the server at which {@link #tryTake} stopped. */
    public String awaitedServer() {
        return missing.firstKey();
    }

    private boolean tryTake(String address) {
        Path server = history.resolve(".budgets")
                .resolve(DigestUtils.sha256Hex(address).substring(0, 16));
        queueLock = queueLock.or(() -> LockFile.take(server.resolve("door")));
        if (queueLock.isEmpty()) {
            return false;
        }
        for (int slot = 0; slot < limits.getOrDefault(address, 0) && missing.getOrDefault(address, 0) > 0; slot++) {
            LockFile.take(server.resolve(Integer.toString(slot))).ifPresent(lock -> {
                held.add(lock);
                missing.merge(address, -1, Integer::sum);
            });
        }
        return missing.getOrDefault(address, 0) == 0;
    }

    private void leaveQueue() {
        queueLock.ifPresent(LockFile::release);
        queueLock = Optional.empty();
    }

    /** Gives back all that it holds. */
    public synchronized void release() {
        leaveQueue();
        held.forEach(LockFile::release);
        held.clear();
        missing.putAll(needs);
    }
}
