package io.pgcmp.cli;

import io.pgcmp.model.Option;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Writes the option reference, the man page and the shell completions from the commands' own options. */
public final class Manual {
    /** A heading, a paragraph, and terms with their descriptions; each may be empty. */
    private record Section(int level, String heading, String text, List<Term> terms) {}

    private record Term(String name, String description) {}

    private static final List<Term> ENVIRONMENT = List.of(
            new Term("PGCMP_DSN1, PGCMP_DSN2", "The two sides, where --dsn1 or --dsn2 is not given."),
            new Term("PGHOST, PGUSER, ...", "What a DSN leaves out, as in libpq."),
            new Term("JAVA_HOME", "The Java to run. Default: the one on the PATH."),
            new Term("PGCMP_JAVA_OPTS", "Options for Java, separated by spaces, such as -Xmx4g."),
            new Term("TMPDIR", "Where differences are kept during a run. Default: /tmp."),
            new Term("XDG_CACHE_HOME", "Holds the directory pgcmp, with what speeds up the start. Default: ~/.cache."));

    private Manual() {}

    /** The build calls this with the directory to fill. */
    public static void main(String[] arguments) throws IOException {
        Path directory = Files.createDirectories(Path.of(arguments[0]));
        Files.writeString(directory.resolve("pgcmp.1"), manPage());
        Files.writeString(directory.resolve("pgcmp"), Completions.bash());
        Files.writeString(directory.resolve("_pgcmp"), Completions.zsh());
        Files.writeString(directory.resolve("pgcmp.fish"), Completions.fish());
    }

    static String markdown() {
        StringBuilder page = new StringBuilder(
                "# Options\n\n<!-- Generated from the code. To regenerate: mvn test -pl compare-cli -am -Dtest=ManualTest -Dregenerate -->\n");
        for (Section section : sections()) {
            page.append("\n" + "#".repeat(section.level + 1) + " " + section.heading + "\n");
            page.append(section.text.isEmpty() ? "" : "\n" + section.text + "\n");
            page.append(section.terms.isEmpty() ? "" : "\n| name | meaning |\n| --- | --- |\n");
            for (Term term : section.terms) {
                String row = "`" + term.name + "`\t" + term.description.replace("<", "&lt;");
                page.append("| " + row.replace("|", "\\|").replace("\t", " | ") + " |\n");
            }
        }
        return page.toString();
    }

    static String manPage() {
        StringBuilder page = new StringBuilder("""
                .TH PGCMP 1 "" pgcmp "User Commands"
                .SH NAME
                pgcmp \\- compare a PostgreSQL replica with its source, and repair it
                .SH SYNOPSIS
                .nf
                """);
        Stream.of(Command.values()).forEach(command -> page.append(roff(HelpText.synopsis(command))));
        page.append(".fi\n");
        for (Section section : sections()) {
            page.append((section.level == 1 ? ".SH " : ".SS ") + roff(section.heading));
            page.append(section.text.isEmpty() ? "" : roff(section.text.replace("`", "")));
            section.terms.forEach(term -> page.append(".TP\n.B " + roff(term.name) + roff(term.description)));
        }
        return page.toString();
    }

    private static List<Section> sections() {
        List<Section> sections = new ArrayList<>();
        Set<Option<?>> described = new HashSet<>();
        for (Command command : Command.values()) {
            List<String> shared = command.options().stream()
                    .filter(described::contains)
                    .map(option -> "`" + option + "`")
                    .toList();
            String text = "`" + HelpText.synopsis(command) + "`\n\n" + command.description
                    + (shared.isEmpty()
                            ? ""
                            : "\n\nIt takes these options from above: " + String.join(", ", shared) + ".");
            sections.add(new Section(1, "pgcmp " + command, text, List.of()));
            HelpText.sections(command).forEach((heading, options) -> {
                List<Term> terms = options.stream()
                        .filter(described::add)
                        .map(option -> new Term(HelpText.synopsis(option), HelpText.description(option)))
                        .toList();
                if (!terms.isEmpty()) {
                    sections.add(new Section(2, heading, "", terms));
                }
            });
        }
        sections.add(new Section(1, "Environment", "", ENVIRONMENT));
        sections.add(new Section(1, "Exit codes", HelpText.EXIT_CODES, List.of()));
        return sections;
    }

    private static String roff(String text) {
        return text.replace("\\", "\\e")
                        .replace("-", "\\-")
                        .replaceAll("(?m)^(?=[.'])", "\\\\&")
                        .replace("\n\n", "\n.PP\n")
                + "\n";
    }
}
