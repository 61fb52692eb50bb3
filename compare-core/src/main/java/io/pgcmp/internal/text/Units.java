package io.pgcmp.internal.text;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes, rates and durations, read and written in PostgreSQL's units. */
public final class Units {
    private static final Pattern QUANTITY = Pattern.compile("\\s*(\\d{1,18}(?:\\.\\d{1,18})?)\\s*([a-zA-Z]*)\\s*");
    private static final List<String> SIZES = List.of("B", "kB", "MB", "GB", "TB");
    private static final Map<String, Long> BYTES =
            Map.of("", 1L, "b", 1L, "kb", 1L << 10, "mb", 1L << 20, "gb", 1L << 30, "tb", 1L << 40);
    private static final Map<String, Long> MILLISECONDS =
            Map.of("", 1000L, "ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private Units() {}

    /** Reads {@code 64MB}; a bare number is bytes. */
    public static long bytes(String text) {
        return quantity(text, BYTES, "a size in B, kB, MB, GB or TB, such as 64MB");
    }

    /** Reads {@code 50MB/s} or {@code 50MB} as bytes a second. A bare number could mean rows, so it is refused. */
    public static long rate(String text) {
        String size = text.strip().replaceFirst("/s$", "");
        if (!size.endsWith("B") && !size.endsWith("b")) {
            throw new IllegalArgumentException("expected a size a second with its unit, such as 50MB/s");
        }
        return bytes(size);
    }

    /** Reads {@code 90s}; a bare number is seconds. */
    public static Duration duration(String text) {
        return Duration.ofMillis(quantity(text, MILLISECONDS, "a duration in ms, s, min, h or d, such as 90s"));
    }

    public static String number(long number) {
        return Long.toString(number).replaceAll("\\B(?=(\\d{3})+$)", ",");
    }

    public static String size(long bytes) {
        int unit = 0;
        double amount = (double) bytes;
        for (; amount >= 10 * 1024 && unit < SIZES.size() - 1; unit++) {
            amount /= 1024;
        }
        return Math.round(amount) + " " + SIZES.get(unit);
    }

    public static String time(Duration duration) {
        long millis = duration.toMillis();
        if (millis < 1000) {
            return millis + " ms";
        }
        if (millis < 120_000) {
            return millis / 1000 + (millis < 10_000 && millis % 1000 >= 100 ? "." + millis % 1000 / 100 : "") + " s";
        }
        return duration.toHours() < 2 ? duration.toMinutes() + " min" : duration.toHours() + " h";
    }

    private static long quantity(String text, Map<String, Long> units, String expected) {
        Matcher parts = QUANTITY.matcher(text);
        Long unit = parts.matches() ? units.get(parts.group(2).toLowerCase(Locale.ROOT)) : null;
        if (unit == null) {
            throw new IllegalArgumentException("expected " + expected);
        }
        double amount = Double.parseDouble(parts.group(1)) * unit;
        // Small enough that milliseconds still fit a long as nanoseconds.
        if (amount > 0x1p42) {
            throw new IllegalArgumentException("the value is too large");
        }
        return Math.round(amount);
    }
}
