package io.pgcmp.cli;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Help;
import picocli.CommandLine.Help.Column;
import picocli.CommandLine.Help.TextTable;

/** The words that describe commands and options, for {@code --help} and for the {@link Manual}. */
final class HelpText {
    static final Option<Boolean> QUIET =
            Option.flag("-q --quiet", "Print only errors. The exit code and the files say the rest.");
    static final Option<Boolean> VERBOSE =
            Option.flag("-v --verbose", "Log SQL, timings and stack traces to standard error.");
    static final Option<Boolean> HELP = Option.flag("-h --help", "Show this help.");
    static final Option<Boolean> VERSION = Option.flag("-V --version", "Show the version.");

    static final String EXIT_CODES = "0 match, 1 different, 2 error, 3 inconclusive.";

    private static final int WIDTH = 80;
    private static final int NAMES_WIDTH = 30;

    private HelpText() {}

    static String version() {
        return "pgcmp " + requireNonNullElse(HelpText.class.getPackage().getImplementationVersion(), "(unpackaged)");
    }

    static String synopsis(Command command) {
        String name = command == Command.COMPARE ? "[" + command + "]" : command.toString();
        return ("pgcmp " + name + " [OPTION...] " + command.operands).strip();
    }

    /** The command's options and those that every command has. */
    static List<Option<?>> options(Command command) {
        List<Option<?>> options = new ArrayList<>(command.options());
        options.addAll(List.of(QUIET, VERBOSE, HELP, VERSION));
        return options;
    }

    /** The options by heading. */
    static Map<String, List<Option<?>>> sections(Command command) {
        Map<String, List<Option<?>>> sections = new LinkedHashMap<>();
        for (Option<?> option : options(command)) {
            sections.computeIfAbsent(heading(option), heading -> new ArrayList<>())
                    .add(option);
        }
        return sections;
    }

    static List<String> names(Option<?> option) {
        return option.letter().isEmpty()
                ? List.of(option.toString())
                : List.of("-" + option.letter(), option.toString());
    }

    static String synopsis(Option<?> option) {
        return (String.join(", ", names(option)) + " " + option.label()).strip();
    }

    static String description(Option<?> option) {
        return option.help()
                + (option.repeatable() ? " Repeatable." : "")
                + (option.fallback() == null || option.isFlag() ? "" : " Default: " + option.fallback() + ".");
    }

    static List<String> help(Command command, boolean listsCommands) {
        TextTable description = TextTable.forColumnWidths(Help.defaultColorScheme(Help.Ansi.OFF), WIDTH);
        description.indentWrappedLines = 0;
        description.addRowValues(command.description);
        StringBuilder text = new StringBuilder("Usage: " + synopsis(command) + "\n" + description);
        if (listsCommands) {
            text.append(commands());
        }
        sections(command).forEach((heading, options) -> {
            TextTable table = table(NAMES_WIDTH);
            options.forEach(option -> table.addRowValues(synopsis(option), description(option)));
            text.append("\n" + heading + ":\n").append(table);
        });
        text.append("\nExit codes: " + EXIT_CODES);
        return text.toString().lines().map(String::stripTrailing).toList();
    }

    /** The commands alone, which fit on a screen. */
    static List<String> overview() {
        return ("Usage: pgcmp [COMMAND] [OPTION...]\n" + commands())
                .lines()
                .map(String::stripTrailing)
                .toList();
    }

    private static String commands() {
        TextTable table = table(12);
        Stream.of(Command.values()).forEach(each -> table.addRowValues(each.toString(), each.description));
        table.addRowValues("help", "Show the options of a command, as in \"pgcmp help repair\".");
        return "\nCommands:\n" + table;
    }

    private static String heading(Option<?> option) {
        if (Options.CONNECTION.contains(option)) {
            return "Connections";
        }
        if (Options.SELECTION.contains(option)) {
            return "What is compared";
        }
        if (Options.WORK.contains(option)) {
            return "How the work is done";
        }
        return Options.OUTPUT.contains(option) ? "Output" : "Options";
    }

    private static TextTable table(int namesWidth) {
        TextTable table = TextTable.forColumns(
                Help.defaultColorScheme(Help.Ansi.OFF),
                new Column(namesWidth, 2, Column.Overflow.SPAN),
                new Column(WIDTH - namesWidth, 1, Column.Overflow.WRAP));
        table.indentWrappedLines = 0;
        return table;
    }
}
