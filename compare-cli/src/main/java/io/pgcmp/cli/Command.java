package io.pgcmp.cli;

import io.pgcmp.audit.Audits;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.repair.RepairOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** pgcmp's commands, and what each of them takes. An {@link Invocation} runs one. */
enum Command {
    /** The default. */
    COMPARE("", "Tell whether side 2 holds the same rows as side 1, and which differ."),
    CUTOVER("", "Tell whether the application may switch to side 2: go or no-go."),
    SCHEMA("", "Tell whether side 2 has the same definitions as side 1, and which differ."),
    WATCH("", "Compare once, then follow both sides' changes and keep the result true, until stopped."),
    REPAIR("", "Write a script that repairs side 2; with --apply, repair it and keep a journal."),
    UNDO("JOURNAL", "Take a repair back from its journal."),
    AUDIT("NAME", "Run the audits of a configuration file once: those named, else all."),
    MERGE("FILE...", "Join the jsonl diff files of all shards into the result of one run.");

    /** How help shows what follows the options; empty if nothing may. */
    final String operands;

    final String description;

    Command(String operands, String description) {
        this.operands = operands;
        this.description = description;
    }

    static Optional<Command> named(String name) {
        return Stream.of(values()).filter(each -> each.toString().equals(name)).findFirst();
    }

    /** In the order in which help lists them. */
    List<Option<?>> options() {
        return switch (this) {
            case COMPARE ->
                join(
                        Options.CONNECTION,
                        Options.SELECTION,
                        Options.WITH_DEFINITIONS,
                        Options.WORK,
                        Options.OUTPUT,
                        List.of(Options.FROM, Options.EXPLAIN));
            case CUTOVER -> join(Options.CONNECTION, Options.CUTOVER, Options.OUTPUT);
            case SCHEMA ->
                join(
                        Options.CONNECTION,
                        List.of(Options.SCHEMA, Options.EXCLUDE_TABLE, Options.IGNORE, Options.MAP),
                        List.of(
                                Options.LOCK_TIMEOUT,
                                Options.NET_TIMEOUT,
                                Options.SUMMARY,
                                Options.HTML,
                                Options.METRICS));
            case WATCH -> watchOptions();
            case REPAIR -> repairOptions();
            // A journal holds side 2's own names, so the repair's --map may be repeated but changes nothing.
            case UNDO ->
                List.of(Options.DSN2, Options.MAP, RepairOptions.APPLY, Options.LOCK_TIMEOUT, Options.NET_TIMEOUT);
            case AUDIT -> Audits.OPTIONS;
            case MERGE -> Options.OUTPUT;
        };
    }

    private static List<Option<?>> watchOptions() {
        List<Option<?>> options = join(
                Options.CONNECTION, Options.SELECTION, Options.WORK, List.of(Options.MAX_SLOT_WAL), Options.OUTPUT);
        options.removeAll(Options.NOT_WATCHED);
        return options;
    }

    private static List<Option<?>> repairOptions() {
        List<Option<?>> options = join(
                List.of(RepairOptions.APPLY, RepairOptions.DELETE, RepairOptions.JOURNAL),
                List.of(RepairOptions.UNBLOCK, RepairOptions.SEQUENCE_MARGIN),
                COMPARE.options());
        options.removeAll(List.of(Options.MAX_TIME, Options.MAX_AGE));
        options.set(options.indexOf(Options.OUT), RepairOptions.OUT);
        return options;
    }

    @SafeVarargs
    private static List<Option<?>> join(List<Option<?>>... groups) {
        List<Option<?>> options = new ArrayList<>();
        for (List<Option<?>> group : groups) {
            options.addAll(group);
        }
        return options;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
