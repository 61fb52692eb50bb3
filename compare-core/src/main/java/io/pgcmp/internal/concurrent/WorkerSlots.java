package io.pgcmp.internal.concurrent;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;

/** A semaphore whose limit may change. Slots are granted in the order in which they were asked for. Thread-safe. */
final class WorkerSlots {
    /** The limit may rise while no slot is released. */
    private static final long RECHECK_MILLIS = 100;

    /** Hundreds of tasks may be waiting. Only the first in this queue is woken when a slot is released. */
    private final Lock queue = new ReentrantLock(true);

    private final IntSupplier limit;
    private int held;

    WorkerSlots(IntSupplier limit) {
        this.limit = limit;
    }

    /** Waits for one free slot, then takes up to {@code wanted} without going over {@code maxHeld}. */
    int acquire(int wanted, int maxHeld) {
        queue.lock();
        try {
            return take(wanted, maxHeld);
        } catch (InterruptedException e) {
            throw WorkerPool.interrupted(e);
        } finally {
            queue.unlock();
        }
    }

    private synchronized int take(int wanted, int maxHeld) throws InterruptedException {
        while (held >= limit.getAsInt()) {
            wait(RECHECK_MILLIS);
        }
        int taken = Math.min(wanted, maxHeld - held);
        held += taken;
        return taken;
    }

    synchronized void release(int slots) {
        held -= slots;
        notifyAll();
    }
}
