package io.pgcmp;

import io.pgcmp.internal.io.Escaping;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.report.CauseLine;
import io.pgcmp.internal.report.DifferenceLine;
import io.pgcmp.internal.text.NameSuggester;
import io.pgcmp.internal.text.Units;
import io.pgcmp.model.CauseSum;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Layout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;

/** Text for people to read, as the command line shows it. Not for parsing: the wording may change. */
public final class Display {
    private Display() {}

    /**
     * Escapes control characters, so that a name, value or message from a database stays one line and cannot act on a
     * terminal or a log. Backslashes are doubled. Apply it once, to a whole line.
     */
    public static String printable(String text) {
        return Escaping.printable(text);
    }

    /** A difference's kind, its key and the columns that differ, with long values cut. Not yet {@link #printable}. */
    public static String difference(Layout layout, Difference difference, boolean keysOnly) {
        return DifferenceLine.of(layout, difference, keysOnly);
    }

    /** The rows of one cause, with their transaction or their commit times. */
    public static String cause(CauseSum sum) {
        return CauseLine.of(sum);
    }

    /** A sentence that names what {@code typed} may be a slip for, if one of the known names is near enough. */
    public static Optional<String> suggestion(String typed, Collection<String> known) {
        return Optional.ofNullable(NameSuggester.suggestion(typed, known));
    }

    /** Such as {@code 1,234}. */
    public static String number(long number) {
        return Units.number(number);
    }

    /** Whether an output of this name goes to standard output, so that text for people must go elsewhere. */
    public static boolean isStandardOutput(Path output) {
        return OutputTarget.isStandardOutput(output);
    }

    /** Such as {@code 64 MB}. */
    public static String size(long bytes) {
        return Units.size(bytes);
    }

    /** Such as {@code 1.5 s}. */
    public static String time(Duration duration) {
        return Units.time(duration);
    }
}
