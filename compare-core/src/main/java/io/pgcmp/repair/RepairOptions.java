package io.pgcmp.repair;

import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import java.nio.file.Path;

/** The options that {@code repair} and {@code undo} take besides those of a comparison. */
public final class RepairOptions {
    public static final Option<Boolean> APPLY = Option.flag("--apply", "Write to side 2. Without it nothing changes.");
    public static final Option<Boolean> DELETE = Option.flag("--delete", "Also delete rows that only side 2 has.");
    public static final Option<Path> FROM = Options.FROM;
    public static final Option<Path> JOURNAL = Option.of(
            "--journal FILE", Path::of, "A new file for the old rows, which undo reads. Default: pgcmp-TIME.journal.");

    public static final Option<Boolean> UNBLOCK = Option.flag(
            "--unblock",
            "Free a subscription that is stuck on a duplicate key: first delete side 2's rows that pass --filter.");

    public static final Option<Integer> SEQUENCE_MARGIN = Option.of(
                    "--sequence-margin N",
                    Option.between(0, Integer.MAX_VALUE),
                    "With --sequences: set side 2's sequences this many values ahead of side 1's.")
            .orElse("0");

    /** Where the script goes if {@link #OUT} is not given. */
    public static final String DEFAULT_SCRIPT = "pgcmp-repair.sql";

    /** What {@code --out} means to a repair. */
    public static final Option<Path> OUT = Option.of(
            "-o --out FILE",
            Path::of,
            "The script; - is standard output. Default: " + DEFAULT_SCRIPT
                    + ". With --apply, a diff file of what remains.");

    private RepairOptions() {}
}
