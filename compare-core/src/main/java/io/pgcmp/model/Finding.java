package io.pgcmp.model;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Something other than a row that differs between the sides, or that could not be compared.
 *
 * @param object its qualified name, such as {@code public.orders.status}; the OID of a large object
 * @param detail what was found, in words for a person. The wording may change, so go by the kind and the object
 * @param remedy a statement to run on side 2, one for side 1 after {@code On side 1: }, a pgcmp command, or a
 *     sentence of advice; null if there is none
 * @param attributes what differs, if the finding comes from comparing definitions; else empty
 */
public record Finding(
        ObjectKind kind,
        String object,
        Severity severity,
        String detail,
        @Nullable String remedy,
        List<Attribute> attributes) {

    /**
     * One part of a definition, with each side's value. An object that one side lacks has the attribute {@code exists}.
     * A secret reads {@code (hidden)}.
     *
     * @param side1 like {@code side2}, null if the attribute is not set there
     * @param diff for a value of several lines, a unified diff without its file names; else empty
     */
    public record Attribute(
            String name, @Nullable String side1, @Nullable String side2, List<String> diff) {}

    public Finding(ObjectKind kind, String object, Severity severity, String detail, @Nullable String remedy) {
        this(kind, object, severity, detail, remedy, List.of());
    }

    /** What a finding is about. Files hold these names in lower case, so none is ever renamed. */
    public enum ObjectKind {
        TABLE,
        COLUMN,
        /** A partition or an inheritance child. */
        PARTITION,
        /** The way in which a table is replicated. */
        REPLICATION,
        SEQUENCE,
        LARGE_OBJECT,
        MATERIALIZED_VIEW,
        SUBSCRIPTION,
        SLOT,
        /** A session or a prepared transaction. */
        SESSION,
        /** A setting of a server, a database or a role. */
        SETTING,
        /** The planner's statistics of a table. */
        STATISTICS,
        DATABASE,
        /** A schema. Also any schema difference in a file that was written before findings had kinds. */
        SCHEMA,
        CONSTRAINT,
        INDEX,
        VIEW,
        FOREIGN_TABLE,
        FUNCTION,
        PROCEDURE,
        AGGREGATE,
        TRIGGER,
        RULE,
        POLICY,
        /** A base, composite, enum or range type. */
        TYPE,
        DOMAIN,
        EXTENSION,
        COLLATION,
        CONVERSION,
        CAST,
        OPERATOR,
        OPERATOR_CLASS,
        OPERATOR_FAMILY,
        /** A text search configuration, dictionary, parser or template. */
        TEXT_SEARCH,
        STATISTICS_OBJECT,
        EVENT_TRIGGER,
        FOREIGN_DATA_WRAPPER,
        FOREIGN_SERVER,
        USER_MAPPING,
        LANGUAGE,
        TRANSFORM,
        ACCESS_METHOD,
        COMMENT,
        SECURITY_LABEL,
        OWNER,
        GRANT,
        DEFAULT_PRIVILEGE,
        ROLE,
        /** One role's membership of another. */
        MEMBERSHIP,
        /** An object of a catalog that pgcmp does not know. */
        OTHER;

        /** Whether such objects can also be listed as the rows of a table of {@code pg_catalog}. */
        public boolean isListedAsRows() {
            return this == SEQUENCE || this == LARGE_OBJECT;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What a finding does to the verdict. */
    public enum Severity {
        /** Changes nothing. */
        WARNING(Status.MATCH),
        /** The object could not be compared, so the verdict is at best inconclusive. */
        UNDECIDED(Status.INCONCLUSIVE),
        /** The sides differ. */
        BLOCKER(Status.DIFFERENT);

        private final Status bestStatus;

        Severity(Status bestStatus) {
            this.bestStatus = bestStatus;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Finding blocker(ObjectKind kind, String object, String detail, @Nullable String remedy) {
        return new Finding(kind, object, Severity.BLOCKER, detail, remedy);
    }

    public static Finding undecided(ObjectKind kind, String object, String detail, @Nullable String remedy) {
        return new Finding(kind, object, Severity.UNDECIDED, detail, remedy);
    }

    public static Finding warning(ObjectKind kind, String object, String detail, @Nullable String remedy) {
        return new Finding(kind, object, Severity.WARNING, detail, remedy);
    }

    /** Whether a row of a table of {@code pg_catalog} says the same. A sequence's value has one, its definition none. */
    public boolean isListedAsRows() {
        return kind.isListedAsRows() && attributes.isEmpty();
    }

    /** The best verdict that a table or a run with this finding can have. */
    public Status status() {
        return severity.bestStatus;
    }

    /** The detail and the remedy in one line. */
    public String describe() {
        return remedy == null ? detail : detail + "; remedy: " + remedy;
    }
}
