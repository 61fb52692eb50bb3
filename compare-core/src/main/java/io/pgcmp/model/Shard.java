package io.pgcmp.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of {@code count} parts of a comparison. {@code index} counts from 0. */
public record Shard(int index, int count) {
    public static final Shard WHOLE = new Shard(0, 1);

    static Shard parse(String text) {
        Matcher parts = Pattern.compile("\\s*(\\d{1,6})\\s*/\\s*(\\d{1,6})\\s*").matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(1)) >= Integer.parseInt(parts.group(2))) {
            throw new IllegalArgumentException("expected I/N with I from 0 to N-1, such as 0/4");
        }
        return new Shard(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
    }

    @Override
    public String toString() {
        return index + "/" + count;
    }
}
