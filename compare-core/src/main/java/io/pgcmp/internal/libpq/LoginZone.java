package io.pgcmp.internal.libpq;

import java.time.ZoneId;
import java.util.Date;
import java.util.TimeZone;

/**
 * Keeps Java's default time zone out of a login. pgjdbc always sends its name, and a server that lacks the zone refuses
 * the login. This stands in for the default, and behaves just as it does, except that it is called GMT on the threads
 * that log in. The session's own zone is never used: each transaction sets one.
 *
 * <p>Nothing less global works. No property of the driver changes the name. The server checks it even if {@code options}
 * sets another zone. And our socket cannot rewrite the start-up packet under GSS encryption, which the driver does itself.
 */
final class LoginZone extends TimeZone {
    private static final long serialVersionUID = 1;

    private final TimeZone real;

    private LoginZone(TimeZone real) {
        this.real = real;
    }

    static boolean isInstalled() {
        return getDefault() instanceof LoginZone;
    }

    /** The default belongs to the whole process, so this is done only once a server has refused it. */
    static synchronized void install() {
        if (!isInstalled()) {
            setDefault(new LoginZone(getDefault()));
        }
    }

    @Override
    public String getID() {
        return Thread.currentThread().getName().equals(ConnectTimeout.THREAD_NAME) ? "GMT" : real.getID();
    }

    @Override
    public ZoneId toZoneId() {
        return real.toZoneId();
    }

    @Override
    public int getOffset(long date) {
        return real.getOffset(date);
    }

    @Override
    public int getOffset(int era, int year, int month, int day, int dayOfWeek, int milliseconds) {
        return real.getOffset(era, year, month, day, dayOfWeek, milliseconds);
    }

    @Override
    public int getRawOffset() {
        return real.getRawOffset();
    }

    @Override
    public void setRawOffset(int milliseconds) {
        real.setRawOffset(milliseconds);
    }

    @Override
    public int getDSTSavings() {
        return real.getDSTSavings();
    }

    @Override
    public boolean useDaylightTime() {
        return real.useDaylightTime();
    }

    @Override
    public boolean inDaylightTime(Date date) {
        return real.inDaylightTime(date);
    }

    @Override
    public Object clone() {
        return new LoginZone((TimeZone) real.clone());
    }
}
