package io.pgcmp.internal.audit.schedule;

import io.pgcmp.internal.concurrent.WorkerPool;
import io.pgcmp.internal.io.LockFile;
import io.pgcmp.model.Listener;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Holds budgets between the processes that share a history directory: a server has one lock file for each connection.
 * Only whoever holds a server's door collects its seats, and everyone visits servers in the same order, so there is no
 * deadlock. Whoever stands in the door is next, so a process with a long queue cannot keep another out.
 */
public final class ConnectionSlots implements AutoCloseable {
    private static final long POLL_MILLIS = 100;

    private final List<FileChannel> held = new ArrayList<>();
    private final Listener listener;
    private boolean waited;

    public ConnectionSlots(Listener listener) {
        this.listener = listener;
    }

    /** Waits until it has them all. */
    public void take(Path history, SortedMap<String, Integer> needs, Map<String, Integer> limits) {
        needs.forEach((address, need) -> {
            Path server = history.resolve(".budgets")
                    .resolve(DigestUtils.sha256Hex(address).substring(0, 16));
            FileChannel door = await(address, List.of(server.resolve("door")));
            try {
                List<Path> seats = IntStream.range(0, limits.getOrDefault(address, need))
                        .mapToObj(seat -> server.resolve(Integer.toString(seat)))
                        .toList();
                for (int i = 0; i < need; i++) {
                    held.add(await(address, seats));
                }
            } finally {
                LockFile.release(door);
            }
        });
    }

    private FileChannel await(String address, List<Path> anyOf) {
        for (int attempt = 0; ; attempt++) {
            Optional<FileChannel> lock =
                    anyOf.stream().map(LockFile::take).flatMap(Optional::stream).findFirst();
            if (lock.isPresent()) {
                return lock.get();
            }
            // Not at once, since another thread may only be passing through the door.
            if (attempt == 10 && !waited) {
                waited = true;
                listener.notice("waiting for connections to " + address + ", which another audit is using");
            }
            try {
                Thread.sleep(POLL_MILLIS);
            } catch (InterruptedException e) {
                throw WorkerPool.interrupted(e);
            }
        }
    }

    @Override
    public void close() {
        held.forEach(LockFile::release);
    }
}
