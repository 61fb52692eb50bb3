package io.pgcmp.internal.schema;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import io.pgcmp.internal.schema.PrintedSql.Likeness;
import io.pgcmp.model.Finding.Attribute;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the values of an attribute are compared and shown. This goes by the attribute's name. */
final class AttributeRules {
    private static final String HIDDEN = "(hidden)";
    private static final String FOREIGN_OPTION = "foreign option ";
    private static final String ROLE_SETTING = "value of ";
    private static final String ICU_LOCALE = "ICU locale";
    private static final int MAX_SHOWN_LENGTH = 160;
    private static final int CONTEXT_LINES = 3;

    /** Text that a user wrote. All else is SQL that a server has printed. */
    private static final List<String> VERBATIM = List.of(
            "body",
            "text",
            "library",
            "version",
            "locale",
            ICU_LOCALE,
            "lc_",
            "setting ",
            "option ",
            FOREIGN_OPTION,
            ROLE_SETTING);

    /** A wrapper may call a secret anything, so only options that are known to hold none are shown. */
    private static final Set<String> HARMLESS_OPTIONS = Set.of(
            "host",
            "hostaddr",
            "port",
            "dbname",
            "sslmode",
            "schema_name",
            "table_name",
            "column_name",
            "fetch_size",
            "batch_size",
            "updatable",
            "use_remote_estimate",
            "filename",
            "format",
            "header",
            "delimiter");

    private AttributeRules() {}

    static boolean isVerbatim(String name) {
        return VERBATIM.stream().anyMatch(name::startsWith);
    }

    /** Applications keep keys in settings of their own, whose names have a dot. */
    private static boolean isSecret(String name) {
        return name.startsWith(FOREIGN_OPTION)
                ? !HARMLESS_OPTIONS.contains(name.substring(FOREIGN_OPTION.length()))
                : name.startsWith(ROLE_SETTING) && name.indexOf('.') >= 0;
    }

    static Likeness compare(String name, @Nullable String side1, @Nullable String side2, PrintedSql sql) {
        if (Objects.equals(side1, side2)) {
            return Likeness.SAME;
        }
        if (side1 == null || side2 == null) {
            return Likeness.DIFFERENT;
        }
        if (name.equals(ICU_LOCALE) && IcuLocale.canonical(side1).equals(IcuLocale.canonical(side2))) {
            return Likeness.SAME;
        }
        return isVerbatim(name) ? Likeness.DIFFERENT : sql.compare(side1, side2);
    }

    /** The two values as findings may hold them. */
    static Attribute shown(String name, @Nullable String side1, @Nullable String side2) {
        if (isSecret(name)) {
            return new Attribute(name, side1 == null ? null : HIDDEN, side2 == null ? null : HIDDEN, List.of());
        }
        if (side1 == null || side2 == null || !(name.equals("body") || hasLines(side1) || hasLines(side2))) {
            return new Attribute(name, side1, side2, List.of());
        }
        List<String> lines = List.of(side1.split("\n", -1));
        List<String> diff = UnifiedDiffUtils.generateUnifiedDiff(
                "", "", lines, DiffUtils.diff(lines, List.of(side2.split("\n", -1))), CONTEXT_LINES);
        return new Attribute(name, side1, side2, List.copyOf(diff.subList(2, diff.size())));
    }

    /** One phrase, with both values if they are short. */
    static String describe(Attribute attribute) {
        boolean brief = Stream.of(attribute.side1(), attribute.side2())
                .allMatch(value -> value == null || (value.length() <= MAX_SHOWN_LENGTH && !hasLines(value)));
        if (!brief || !attribute.diff().isEmpty() || Objects.equals(attribute.side1(), attribute.side2())) {
            return attribute.name() + " differs";
        }
        return attribute.name() + ": " + Objects.toString(attribute.side1(), "none") + " on side 1, "
                + Objects.toString(attribute.side2(), "none") + " on side 2";
    }

    private static boolean hasLines(String value) {
        return value.indexOf('\n') >= 0;
    }
}
