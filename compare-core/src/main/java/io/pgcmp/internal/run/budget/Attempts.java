package io.pgcmp.internal.run.budget;

/**
 * The history of a piece of work that is done again and again. Times are milliseconds since 1970, and 0 is never.
 *
 * @param doneAt the start of the last attempt that succeeded
 * @param failures the attempts since then. One counts from its start, since a run that is killed cannot count it later
 */
public record Attempts(long doneAt, int failures, long triedAt) {
    static final Attempts NONE = new Attempts(0, 0, 0);

    /** The first failure is usually just the end of a run's time. */
    private static final int MAX_FAILURES_IN_PLACE = 1;

    static Attempts done(long at) {
        return new Attempts(at, 0, at);
    }

    Attempts begun(long at) {
        return new Attempts(doneAt, failures + 1, at);
    }

    /** For work that had no fair try. At the end of the queue, it could be begun just as late in every run. */
    Attempts inPlace() {
        return new Attempts(doneAt, Math.min(failures, MAX_FAILURES_IN_PLACE), triedAt);
    }

    /** For work that would fail as other work just has. */
    Attempts deferred(long at) {
        return new Attempts(doneAt, Math.max(failures, MAX_FAILURES_IN_PLACE + 1), Math.max(triedAt, at));
    }

    /** For work whose last success no longer counts. */
    public Attempts refuted() {
        return new Attempts(0, failures, triedAt);
    }

    /** The lowest goes first. Work that keeps failing waits for its turn, so that it cannot use up every run. */
    long rank(long usual) {
        return failures > MAX_FAILURES_IN_PLACE ? triedAt : usual;
    }

    Attempts worse(Attempts other) {
        return new Attempts(
                Math.min(doneAt, other.doneAt), Math.max(failures, other.failures), Math.min(triedAt, other.triedAt));
    }

    /** A time that lies ahead comes from a clock that has since been put back, and would never grow old. */
    Attempts asOf(long now) {
        return triedAt > now ? NONE : this;
    }
}
