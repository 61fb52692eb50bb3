package io.pgcmp.testdata;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A failure of the {@link Proxy} that lets some bytes through and then strikes. */
final class Fault {
    /** What else a cut closes; null for silence. */
    private final @Nullable Runnable onCut;

    private long remaining;
    private boolean struck;
    private boolean lifted;

    private Fault(long afterBytes, @Nullable Runnable onCut) {
        this.remaining = afterBytes;
        this.onCut = onCut;
    }

    static Fault cut(long afterBytes, Runnable onCut) {
        return new Fault(afterBytes, onCut);
    }

    static Fault silence(long afterBytes) {
        return new Fault(afterBytes, null);
    }

    /** How many of the bytes may pass now. Once none may, a cut throws, and silence waits to be lifted. */
    synchronized int admit(int bytes) throws IOException, InterruptedException {
        while (remaining == 0 && !lifted) {
            struck = true;
            if (onCut != null) {
                onCut.run();
                throw new IOException("cut");
            }
            wait();
        }
        int admitted = (int) Math.min(bytes, remaining);
        remaining -= admitted;
        return admitted;
    }

    synchronized void lift() {
        lifted = true;
        notifyAll();
    }

    synchronized boolean lifted() {
        return lifted;
    }

    synchronized boolean struck() {
        return struck;
    }
}
