package io.pgcmp.testdata;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** One direction of a {@link Proxy}'s link. Bytes take turns to get on it, and then travel side by side. */
final class Wire {
    /** How far a sender may run ahead of the wire, so that a late wake-up does not leave the wire idle. */
    private static final long LEAD_NANOS = 5_000_000;

    private final long delayNanos;
    private final double nanosPerByte;
    private final AtomicLong freeAt = new AtomicLong(System.nanoTime());
    private final AtomicLong delivered = new AtomicLong();

    Wire(Duration delay, long bitsPerSecond) {
        this.delayNanos = delay.toNanos();
        this.nanosPerByte = 8e9 / bitsPerSecond;
    }

    /** When bytes that are handed over at {@code now} reach the far end. */
    long book(long now, int bytes) {
        return freeAt.updateAndGet(free -> Math.max(free, now) + (long) (bytes * nanosPerByte)) + delayNanos;
    }

    /** Holds back the sender of bytes that will arrive then, until they are nearly on their way. */
    void awaitDeparture(long arrival) throws InterruptedException {
        sleepUntil(arrival - delayNanos - LEAD_NANOS);
    }

    void awaitRoundTrip() throws InterruptedException {
        sleepUntil(System.nanoTime() + 2 * delayNanos);
    }

    void count(int bytes) {
        delivered.addAndGet(bytes);
    }

    long delivered() {
        return delivered.get();
    }

    static void sleepUntil(long time) throws InterruptedException {
        for (long left = time - System.nanoTime(); left > 0; left = time - System.nanoTime()) {
            LockSupport.parkNanos(left);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
    }
}
