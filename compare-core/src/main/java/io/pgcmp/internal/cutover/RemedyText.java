package io.pgcmp.internal.cutover;

import io.pgcmp.model.Side;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The wording of remedies that have a step on side 1, or several steps. SQL by itself is for side 2. */
final class RemedyText {
    private RemedyText() {}

    static String on(Side side, String sql) {
        return side == Side.ONE ? "On side 1: " + sql : sql;
    }

    static String onBoth(String side1, String side2) {
        return on(Side.ONE, side1) + "; on side 2: " + side2;
    }

    static String then(String remedy, String command) {
        return remedy + "; then: " + command;
    }

    /** For a statement that is right only once something has been seen to. */
    static String after(String advice, Side side, String sql) {
        return advice + ", then on " + side + ": " + sql;
    }

    /** For a remedy that begins on side 1, and does harm unless these hold. */
    static String provided(Stream<String> conditions, String remedy) {
        String all = conditions.collect(Collectors.joining(" and that "));
        return all.isEmpty() ? remedy : "See that " + all + ", then " + remedy.replaceFirst("^On", "on");
    }

    /** One argument of a shell's command. */
    static String word(String text) {
        return text.matches("[\\w.=/,-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
