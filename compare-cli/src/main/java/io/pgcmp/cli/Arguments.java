package io.pgcmp.cli;

import io.pgcmp.Display;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.util.ArrayList;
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
record Arguments(Map<String, String> environment, Console console) {

    private static final String HELP_COMMAND = "help";
    private static final String TRY_HELP = "Try \"pgcmp --help\".";

    /** Returns the exit code. */
    int dispatch(List<String> arguments) {
        if (arguments.equals(List.of(HELP_COMMAND))) {
            HelpText.overview().forEach(console::say);
            return 0;
        }
        if (arguments.size() > 1 && arguments.get(0).equals(HELP_COMMAND)) {
            return dispatch(List.of(arguments.get(1), HelpText.HELP.toString()));
        }
        Optional<Command> named = arguments.isEmpty() ? Optional.empty() : Command.named(arguments.get(0));
        Command command = named.orElse(Command.COMPARE);
        ParseResult parsed = parse(command, arguments.subList(named.isPresent() ? 1 : 0, arguments.size()));
        if (named.isEmpty() && !arguments.isEmpty()) {
            refuseUnknownCommand(arguments.get(0));
        }
        if (parsed.hasMatchedOption(HelpText.VERSION.name())) {
            console.say(HelpText.version());
            return 0;
        }
        if (parsed.hasMatchedOption(HelpText.HELP.name())) {
            HelpText.help(command, named.isEmpty()).forEach(console::say);
            return 0;
        }
        if (parsed.hasMatchedOption(HelpText.QUIET.name())) {
            console.beQuiet();
        }
        if (parsed.hasMatchedOption(HelpText.VERBOSE.name())) {
            console.beVerbose();
        }
        if (named.isEmpty()) {
            checkThatCompareIsMeant(arguments, parsed);
        }
        List<PgcmpException> refusals = new ArrayList<>();
        String help = "Try \"pgcmp " + (named.isPresent() ? command + " " : "") + "--help\".";
        for (Exception error : parsed.errors()) {
            refusals.add(ArgumentErrors.of(error, arguments, help));
        }
        Request request = request(command, parsed, refusals);
        Invocation invocation = new Invocation(command, request, operands(command, parsed, refusals), console);
        if (!refusals.isEmpty()) {
            try {
                invocation.recordRefusal(refusals.get(0));
            } catch (PgcmpException alsoWrong) {
                console.error(alsoWrong.describe());
            }
            throw refusals.get(0);
        }
        return invocation.run();
    }

    private static void refuseUnknownCommand(String first) {
        if (first.matches("[a-zA-Z][a-zA-Z-]*")) {
            List<String> names = Stream.concat(
                            Stream.of(Command.values()).map(Command::toString), Stream.of(HELP_COMMAND))
                    .toList();
            String suggestion =
                    Display.suggestion(first, names).map(near -> near + " ").orElse("");
            throw new PgcmpException("unknown command \"" + first + "\"").hint(suggestion + TRY_HELP);
        }
    }

    /** A refused comparison overwrites the diff file, which may be what another command was meant to read. */
    private static void checkThatCompareIsMeant(List<String> arguments, ParseResult parsed) {

        if (arguments.isEmpty()) {
            throw new PgcmpException("nothing is selected").hint(TRY_HELP);
        }

        for (String stray : parsed.unmatched()) {
            if (Command.named(stray).isPresent()) {
                throw new PgcmpException("the command \"" + stray + "\" must come before the options").hint(TRY_HELP);
            }
        }
    }

    /** The parser is built for one command from the options' own definitions, which starts faster than annotations. */
    private static ParseResult parse(Command command, List<String> arguments) {
        List<Option<?>> all = HelpText.options(command);
        // Each option takes picocli a while to set up, and those that were not typed serve only to suggest a spelling.
        ParseResult parsed = parse(
                command,
                all.stream().filter(option -> mayBeAmong(option, arguments)).toList(),
                arguments);
        return parsed.errors().isEmpty() ? parsed : parse(command, all, arguments);
    }

    private static boolean mayBeAmong(Option<?> option, List<String> arguments) {
        return arguments.stream()
                .anyMatch(argument -> argument.contains(option.name())
                        || (!option.letter().isEmpty() && argument.contains(option.letter())));
    }

    private static ParseResult parse(Command command, List<Option<?>> options, List<String> arguments) {
        CommandSpec spec = CommandSpec.create();
        spec.parser().expandAtFiles(false).collectErrors(true);
        for (Option<?> option : options) {
            spec.addOption(OptionSpec.builder(HelpText.names(option).toArray(String[]::new))
                    .arity(option.isFlag() ? "0" : "1")
                    .type(option.isFlag() ? boolean.class : option.repeatable() ? String[].class : String.class)
                    .build());
        }
        if (!command.operands.isEmpty()) {
            spec.addPositional(PositionalParamSpec.builder()
                    .arity("0..*")
                    .type(String[].class)
                    .build());
        }
        return new CommandLine(spec).parseArgs(arguments.toArray(String[]::new));
    }

    private Request request(Command command, ParseResult parsed, List<PgcmpException> refusals) {
        Request request = Request.EMPTY;
        for (Option<?> option : command.options()) {
            for (String text : texts(option, parsed)) {
                try {
                    ArgumentErrors.check(option, text);
                    request = request.with(option, text);
                } catch (PgcmpException e) {
                    refusals.add(e);
                }
            }
        }
        return request;
    }

    private static List<String> operands(Command command, ParseResult parsed, List<PgcmpException> refusals) {
        List<String> operands = new ArrayList<>();
        for (String operand : parsed.matchedPositionalValue(0, new String[0])) {
            try {
                ArgumentErrors.checkOperand(command, operand);
                operands.add(operand);
            } catch (PgcmpException e) {
                refusals.add(0, e);
            }
        }
        return operands;
    }

    private List<String> texts(Option<?> option, ParseResult parsed) {
        OptionSpec given = parsed.matchedOption(option.toString());
        if (given != null) {
            return option.isFlag() ? List.of("true") : given.originalStringValues();
        }
        String variable = environment.get("PGCMP_" + option.name().toUpperCase(Locale.ROOT));
        return variable != null && Options.CONNECTION.contains(option) ? List.of(variable) : List.of();
    }
}
