package io.pgcmp.cli;

import static java.util.Objects.requireNonNullElse;

import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;

/** Reads the command line into a request, and runs the command that it names. */
final class Arguments {
    /** The first is the default. */
    static final List<Command> COMMANDS = List.of(new CompareCommand(), new MergeCommand());

    private final Map<String, String> environment;
    private final Console console;

    Arguments(Map<String, String> environment, Console console) {
        this.environment = environment;
        this.console = console;
    }

    /** Built from the options' own definitions, and for one command only, which starts far faster than annotations. */
    static CommandSpec spec(Command command) {
        CommandSpec spec = CommandSpec.create().name("pgcmp " + command.name());
        spec.usageMessage()
                .description(command.description())
                .sortOptions(false)
                .abbreviateSynopsis(true)
                .width(100)
                .longOptionsMaxWidth(30);
        spec.parser().expandAtFiles(false).collectErrors(true);
        for (Option<?> option : command.options()) {
            String[] names = option.letter().isEmpty()
                    ? new String[] {option.toString()}
                    : new String[] {"-" + option.letter(), option.toString()};
            String help = option.help()
                    + (option.fallback() == null || option.isFlag() ? "" : " Default: " + option.fallback() + ".");
            OptionSpec.Builder builder = OptionSpec.builder(names).description(help.replace("%", "%%"));
            spec.addOption((option.isFlag()
                            ? builder.type(boolean.class)
                            : builder.paramLabel(option.label())
                                    .arity("1")
                                    .type(option.repeatable() ? String[].class : String.class))
                    .build());
        }
        spec.addOption(OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Show this help.")
                .build());
        spec.addOption(OptionSpec.builder("-V", "--version")
                .versionHelp(true)
                .description("Show the version.")
                .build());
        if (!command.operands().isEmpty()) {
            spec.addPositional(PositionalParamSpec.builder()
                    .paramLabel(command.operands())
                    .arity("0..*")
                    .type(String[].class)
                    .build());
        }
        return spec;
    }

    int dispatch(List<String> arguments) {
        Optional<Command> named = COMMANDS.stream()
                .filter(each -> !arguments.isEmpty() && each.name().equals(arguments.get(0)))
                .findFirst();
        Command command = named.orElse(COMMANDS.get(0));
        CommandLine line = new CommandLine(spec(command));
        ParseResult parsed = line.parseArgs(
                arguments.subList(named.isPresent() ? 1 : 0, arguments.size()).toArray(String[]::new));
        if (parsed.isVersionHelpRequested()) {
            console.say(
                    "pgcmp " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)"));
            return 0;
        }
        if (parsed.isUsageHelpRequested()) {
            help(line, named.isEmpty());
            return 0;
        }
        List<PgcmpException> refusals = new ArrayList<>();
        parsed.errors()
                .forEach(error ->
                        refusals.add(new PgcmpException(withoutSecrets(String.valueOf(error.getMessage()), arguments))
                                .hint(hint(error, named.isPresent() ? " " + command.name() : ""))));
        Request request = request(command, parsed, refusals);
        if (!refusals.isEmpty()) {
            command.refused(request, refusals.get(0), console);
            throw refusals.get(0);
        }
        return command.run(request, List.of(parsed.matchedPositionalValue(0, new String[0])), console);
    }

    private Request request(Command command, ParseResult parsed, List<PgcmpException> refusals) {
        Request request = Request.EMPTY;
        for (Option<?> option : command.options()) {
            OptionSpec given = parsed.matchedOption(option.toString());
            String variable = Options.CONNECTION.contains(option)
                    ? environment.get("PGCMP_" + option.name().toUpperCase(Locale.ROOT))
                    : null;
            List<String> texts = given == null
                    ? Stream.ofNullable(variable).toList()
                    : option.isFlag()
                            ? List.of(String.valueOf(given.<Object>getValue()))
                            : given.originalStringValues();
            for (String text : texts) {
                try {
                    request = request.with(option, text);
                } catch (PgcmpException e) {
                    refusals.add(e);
                }
            }
        }
        return request;
    }

    private void help(CommandLine line, boolean listsCommands) {
        line.getUsageMessage(CommandLine.Help.Ansi.OFF).lines().forEach(console::say);
        if (listsCommands) {
            console.say("");
            console.say("Commands (compare is the default):");
            COMMANDS.forEach(command -> console.say("  %-9s%s".formatted(command.name(), command.description())));
            console.say("");
            console.say("Exit codes: 0 match, 1 different, 2 error, 3 inconclusive.");
        }
    }

    private static String hint(Exception error, String command) {
        List<String> near =
                error instanceof CommandLine.UnmatchedArgumentException unknown ? unknown.getSuggestions() : List.of();
        return (near.isEmpty() ? "" : "Did you mean " + String.join(" or ", near) + "? ") + "Try \"pgcmp" + command
                + " --help\".";
    }

    /** A DSN that is misplaced, or split for want of quotes, comes back in the parser's message. */
    private static String withoutSecrets(String message, List<String> arguments) {
        boolean secret = arguments.stream()
                .anyMatch(argument -> argument.contains("@")
                        || argument.toLowerCase(Locale.ROOT).contains("password"));
        String shown = !secret
                ? message
                : arguments.stream()
                        .filter(argument -> !argument.matches("--?[a-zA-Z][a-z0-9-]*"))
                        .sorted(Comparator.comparingInt(argument -> -argument.length()))
                        .reduce(
                                message,
                                (text, argument) -> text.replace(
                                        "'" + argument + "'",
                                        "'" + argument.replaceFirst("(?s)^(--[a-z0-9-]+=)?.*", "$1...") + "'"));
        return Character.toLowerCase(shown.charAt(0)) + shown.substring(1);
    }
}
