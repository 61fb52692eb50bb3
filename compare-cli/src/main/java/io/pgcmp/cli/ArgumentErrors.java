package io.pgcmp.cli;

import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import picocli.CommandLine.MaxValuesExceededException;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Words for mistyped arguments. Any argument may be a DSN that is misplaced, or a piece of one that was split for want
 * of quotes, so picocli's messages, which repeat arguments, are never shown.
 */
final class ArgumentErrors {
    private static final String URI = "postgres(ql)?:";
    private static final Pattern DSN = Pattern.compile("(?is)://.*@|password\\s*=|^\\W*(jdbc:)?" + URI + "/");

    /** A filter may well hold {@code password = ...}, but SQL has an operator between two comparisons. */
    private static final Pattern DSN_AS_FILTER =
            Pattern.compile("(?i)^\\s*((jdbc:)?" + URI + "|[a-z_]+ *= *('[^']*'|(?!not\\s)[^\\s'\"(]+)\\s+[a-z_]+ *=)");

    private ArgumentErrors() {}

    /** Refuses a value before anything can repeat it or act on it. */
    static void check(Option<?> option, String text) {
        if (Options.CONNECTION.contains(option)) {
            checkDecoded(option.toString(), text);
        } else {
            check(option.toString(), text, option.equals(Options.FILTER) ? DSN_AS_FILTER : DSN);
        }
    }

    static void checkOperand(Command command, String text) {
        check(command.operands.replace("...", ""), text, DSN);
    }

    static PgcmpException of(Exception error, List<String> arguments, String help) {
        if (error instanceof UnmatchedArgumentException unmatched) {
            return unmatched(unmatched, arguments, help);
        }
        String message = "could not read the arguments";
        if (error instanceof MissingParameterException missing
                && missing.getMissing().get(0) instanceof OptionSpec option) {
            message = option.longestName() + " needs a value";
        } else if (error instanceof OverwrittenOptionException twice
                && twice.getOverwritten() instanceof OptionSpec option) {
            message = option.longestName() + " is given more than once";
        } else if (error instanceof MaxValuesExceededException) {
            message = String.valueOf(error.getMessage()).replaceFirst("(?s)option '([\\w-]+)'.*|.+", "$1")
                    + " takes no value";
        }
        return new PgcmpException(message).hint(help);
    }

    private static PgcmpException unmatched(UnmatchedArgumentException error, List<String> arguments, String help) {
        String stray = error.getUnmatched().get(0);
        int place = arguments.indexOf(stray);
        boolean followsSecret =
                place > 0 && arguments.get(place - 1).matches("(?is).*(password *=[^ ]*|://[^@/]*:[^@/]*)");
        if (stray.matches("(?s)--?[a-zA-Z].*") && !followsSecret) {
            String name = stray.replaceFirst("(?s)(--[a-zA-Z0-9_-]+|-.).*", "$1");
            List<String> near = new UnmatchedArgumentException(error.getCommandLine(), List.of(name)).getSuggestions();
            return new PgcmpException("unknown option \"" + name + "\"")
                    .hint((near.isEmpty() ? "" : "Did you mean " + String.join(" or ", near) + "? ") + help);
        }
        boolean secret = arguments.stream().anyMatch(argument -> argument.matches("(?is).*(@|pass|pwd|://).*"));
        return new PgcmpException("unexpected argument " + (secret ? "number " + (place + 1) : "\"" + stray + "\""))
                .hint("Put quotes around a value that holds spaces. " + help);
    }

    private static void check(String name, String text, Pattern dsn) {
        checkDecoded(name, text);
        if (dsn.matcher(text).find()) {
            throw new PgcmpException("the value for " + name + " looks like a DSN")
                    .hint("A DSN goes after --dsn1 or --dsn2.");
        }
    }

    /** Java puts this character for bytes that it cannot decode. A filter would then select other rows. */
    private static void checkDecoded(String name, String text) {
        if (text.indexOf('\uFFFD') >= 0) {
            throw new PgcmpException("the value for " + name + " is not valid in the locale's encoding")
                    .hint("Write it in UTF-8, and run pgcmp through its launcher or in a UTF-8 locale.");
        }
    }
}
