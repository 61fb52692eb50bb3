package io.pgcmp.cli;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.pgcmp.Display;
import io.pgcmp.model.Finding;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Shows findings on the terminal: the object, what was found, each side's value or a diff of them, and the remedy. */
final class FindingPrinter {
    private static final int MAX_FINDINGS = 200;
    private static final int MAX_DIFF_LINES = 16;
    private static final int MAX_REMEDY_LINES = 8;
    private static final Pattern LONG_VALUE = Pattern.compile("(?s)^(.{300}).+");

    private final Console console;
    private final Set<String> shownRemedies = new HashSet<>();

    FindingPrinter(Console console) {
        this.console = console;
    }

    /** Those that belong to no table. The worst come last, next to the verdict, and are the last to be left out. */
    void show(List<Finding> findings) {
        List<Finding> worstFirst = findings.stream()
                .filter(finding -> !finding.isListedAsRows())
                .sorted(Comparator.comparing(Finding::severity).reversed())
                .toList();
        int shown = console.isVerbose() ? worstFirst.size() : Math.min(MAX_FINDINGS, worstFirst.size());
        worstFirst.subList(0, shown).stream()
                .sorted(Comparator.comparing(Finding::severity))
                .forEach(finding -> {
                    console.paragraph();
                    console.say(kind(finding) + " " + finding.object());
                    show(finding, finding.object());
                });
        if (shown < worstFirst.size()) {
            console.paragraph();
            console.sayWrapped("and ", count(worstFirst.subList(shown, worstFirst.size())));
        }
        findings.stream()
                .filter(Finding::isListedAsRows)
                .map(Finding::remedy)
                .filter(Objects::nonNull)
                .filter(shownRemedies::add)
                .forEach(remedy -> {
                    console.paragraph();
                    console.say("remedy: " + remedy);
                });
    }

    /** One finding, below a line that names {@code heading}. A remedy that many findings share is said once. */
    void show(Finding finding, String heading) {
        String object = finding.object().equals(heading) ? "" : finding.object() + ": ";
        console.sayWrapped(label(finding.severity().toString()), object + finding.detail());
        finding.attributes().forEach(attribute -> sides(attribute, finding.detail()));
        String remedy = finding.remedy();
        if (remedy != null && shownRemedies.add(remedy)) {
            List<String> lines = remedy.lines().toList();
            if (lines.size() == 1) {
                console.say(label("remedy") + remedy);
            } else {
                // Indenting would change a function's body for whoever copies it.
                console.say("  remedy");
                lines("", lines, MAX_REMEDY_LINES);
            }
        }
    }

    /** The detail already holds the values that are short. */
    private void sides(Finding.Attribute attribute, String detail) {
        if (!attribute.diff().isEmpty()) {
            console.say(label("") + attribute.name() + ", with - for side 1 and + for side 2:");
            lines(label(""), attribute.diff(), MAX_DIFF_LINES);
        } else if (!attribute.name().equals("exists")
                && !(isIn(attribute.side1(), detail) && isIn(attribute.side2(), detail))) {
            console.say(label("side 1") + value(attribute.name(), attribute.side1()));
            console.say(label("side 2") + value(attribute.name(), attribute.side2()));
        }
    }

    private static boolean isIn(@Nullable String value, String detail) {
        return value == null || detail.contains(value);
    }

    private String value(String name, @Nullable String value) {
        if (value == null) {
            return name + " is not set";
        }
        return name + ": "
                + (console.isVerbose() ? value : LONG_VALUE.matcher(value).replaceFirst("$1..."));
    }

    private void lines(String indent, List<String> lines, int maxLines) {
        int shown = console.isVerbose() || lines.size() <= maxLines + 1 ? lines.size() : maxLines;
        for (int i = 0; i < shown; i++) {
            console.say(indent + lines.get(i));
        }
        if (shown < lines.size()) {
            console.say(
                    indent + "... " + Display.number(lines.size() - shown) + " more lines; see --summary or --html");
        }
    }

    private static String count(List<Finding> rest) {
        String kinds =
                rest.stream().collect(groupingBy(FindingPrinter::kind, TreeMap::new, counting())).entrySet().stream()
                        .map(each -> each.getKey() + " " + Display.number(each.getValue()))
                        .collect(joining(", "));
        return Display.number(rest.size()) + " more (" + kinds + "); see --summary or --html";
    }

    private static String kind(Finding finding) {
        return finding.kind().toString().replace('_', ' ');
    }

    /** As wide as the kind of a difference, so that rows and findings line up. */
    static String label(String word) {
        return "  %-10s ".formatted(word);
    }
}
