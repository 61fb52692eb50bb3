package io.pgcmp.cli;

import static java.util.stream.Collectors.joining;

import io.pgcmp.model.Format;
import io.pgcmp.model.Method;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import java.util.Comparator;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Shell completions. picocli's own know neither a default command nor fish. */
final class Completions {
    private static final Map<Option<?>, String> CHOICES = Map.of(
            Options.METHOD, words(Stream.of(Method.values())), Options.FORMAT, words(Stream.of(Format.values())));

    private static final String COMMANDS = words(Stream.of(Command.values()));

    private Completions() {}

    static String bash() {
        String values = Stream.of(Command.values())
                .flatMap(command -> command.options().stream())
                .filter(option -> !option.isFlag() && !takesFile(option))
                .distinct()
                .map(option -> "    " + String.join("|", HelpText.names(option)) + ") words='"
                        + CHOICES.getOrDefault(option, "") + "'; compopt +o default 2>/dev/null ;;")
                .collect(joining("\n"));
        String options = cases(command -> "words='"
                + words(HelpText.options(command).stream().flatMap(option -> HelpText.names(option).stream())) + "'");
        return """
                _pgcmp() {
                    local words
                    case ${COMP_WORDS[1]} in
                %s
                    esac
                    [[ $2 == -* ]] || words=
                    ((COMP_CWORD > 1)) || words+=' %s'
                    case $3 in
                %s
                    esac
                    COMPREPLY=($(compgen -W "$words" -- "$2"))
                }
                complete -o default -F _pgcmp pgcmp
                """.formatted(options, COMMANDS, values);
    }

    static String zsh() {
        String options = cases(command -> "_arguments -s "
                + words(HelpText.options(command).stream().flatMap(Completions::zsh))
                + (command.operands.isEmpty() ? "" : " '*:file:_files'"));
        return """
                #compdef pgcmp
                if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
                    compadd %s
                    return
                fi
                local command=$words[2]
                if [[ $command != -* ]]; then
                    shift words
                    ((CURRENT--))
                fi
                case $command in
                %s
                esac
                """.formatted(COMMANDS, options);
    }

    static String fish() {
        StringBuilder script = new StringBuilder();
        for (Command command : Command.values()) {
            script.append("complete -c pgcmp -n __fish_is_first_token -f -a " + command + " -d "
                    + quoted(command.description) + "\n");
            String condition = command == Command.COMPARE
                    ? "not __fish_seen_subcommand_from"
                            + COMMANDS.substring(command.toString().length())
                    : "__fish_seen_subcommand_from " + command;
            for (Option<?> option : HelpText.options(command)) {
                script.append("complete -c pgcmp -n " + quoted(condition) + " -l " + option.name())
                        .append(option.letter().isEmpty() ? "" : " -s " + option.letter())
                        .append(option.isFlag() ? "" : takesFile(option) ? " -r" : " -x")
                        .append(CHOICES.containsKey(option) ? " -a '" + CHOICES.get(option) + "'" : "")
                        .append(" -d " + quoted(option.help()) + "\n");
            }
        }
        return script.toString();
    }

    private static Stream<String> zsh(Option<?> option) {
        String action =
                CHOICES.containsKey(option) ? "(" + CHOICES.get(option) + ")" : takesFile(option) ? "_files" : " ";
        String rest = "[" + option.help().replaceAll("[\\[\\]]", "\\\\$0") + "]"
                + (option.isFlag() ? "" : ":" + option.label() + ":" + action);
        return HelpText.names(option).stream()
                .map(name -> "\\\n        " + quoted((option.repeatable() ? "*" : "") + name + rest));
    }

    /** The arms of a {@code case} on the first argument, with the default command's last. */
    private static String cases(Function<Command, String> arm) {
        return Stream.of(Command.values())
                .sorted(Comparator.comparing(command -> command == Command.COMPARE))
                .map(command ->
                        "    " + (command == Command.COMPARE ? "*" : command) + ") " + arm.apply(command) + " ;;")
                .collect(joining("\n"));
    }

    private static boolean takesFile(Option<?> option) {
        return option.label().matches("FILE|DIR");
    }

    private static String words(Stream<?> words) {
        return words.map(String::valueOf).collect(joining(" "));
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
