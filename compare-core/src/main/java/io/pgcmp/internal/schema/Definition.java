package io.pgcmp.internal.schema;

import static java.util.Objects.requireNonNull;

import io.pgcmp.model.Finding.ObjectKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One object of one side, from one row of a catalog query. The columns that {@link Property} names say what it is and
 * where it belongs. Every other column is an attribute, which is compared; an array of {@code name=value} is one
 * attribute for each element.
 */
final class Definition {
    /** The columns that are not compared as attributes. Only {@code kind} is required. */
    enum Property {
        KIND,
        /** What SQL calls such an object, where that is not its kind. */
        KEYWORD,
        /** The catalog's OID, the object's OID and any column number, joined by slashes. */
        ADDRESS,
        /** Whole if the query has a column {@code schema} or the row has no parent; else the part after the parent's. */
        NAME,
        /** Words that follow the parent's name, for what has no name of its own. */
        QUALIFIER,
        SCHEMA,
        /** The address of what it is a part of, and is left out with. */
        PARENT,
        /** The numbers of the parent's columns that it cannot exist without. */
        COLUMNS,
        /** The addresses of other objects that it cannot exist without. */
        NEEDS,
        /** The addresses of the objects that it is derived from, whose differences explain its own. */
        ORIGINS,
        /** A column's place, if that is compared. */
        POSITION,
        /** True if its differences are only warnings. */
        OPTIONAL,
        /** True if it is compared on neither side. */
        BUILT_IN,
        /** Why its attributes cannot be compared. */
        UNREADABLE,
        /** The role that it is about. */
        ROLE,
        OWNER,
        /** A statement that makes it. */
        CREATION,
        ACL_OWNER,
        ACL,
        /** The privileges that it has unless some are granted or revoked. */
        INITIAL_ACL;

        final String column = name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    private final ObjectKind kind;
    private final boolean hasWholeName;

    /** Each {@link Property} or attribute's name, followed by its value. A map for each object would not fit in memory. */
    private final Object[] values;

    private @Nullable Definition parent;
    private @Nullable String key;

    /** Set if {@code --map} has given this object of side 1 the names that side 2 uses. */
    private final @Nullable Definition unmapped;

    Definition(ObjectKind kind, boolean hasWholeName, Object[] values, @Nullable Definition unmapped) {
        this.kind = kind;
        this.hasWholeName = hasWholeName;
        this.values = values;
        this.unmapped = unmapped;
    }

    /** A copy with a new value for each property or attribute, and no parent yet. It is still reported by this one's name. */
    Definition mapped(BiFunction<Object, String, String> change) {
        Object[] changed = values.clone();
        for (int i = 0; i < values.length; i += 2) {
            changed[i + 1] = change.apply(values[i], (String) values[i + 1]);
        }
        return new Definition(kind, hasWholeName, changed, this);
    }

    ObjectKind kind() {
        return kind;
    }

    /** The value of a {@link Property}, or of the attribute of this name. */
    @Nullable
    String get(Object name) {
        for (int i = 0; i < values.length; i += 2) {
            if (values[i].equals(name)) {
                return (String) values[i + 1];
            }
        }
        return null;
    }

    String require(Object name) {
        return requireNonNull(get(name));
    }

    boolean is(Property flag) {
        return "t".equals(get(flag));
    }

    /** The parts of a property that lists several. */
    List<String> list(Property property) {
        String value = get(property);
        String separator = property == Property.ACL || property == Property.INITIAL_ACL ? "\0" : " ";
        return value == null || value.isEmpty() ? List.of() : List.of(value.split(separator, -1));
    }

    Map<String, String> attributes() {
        Map<String, String> attributes = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i += 2) {
            if (values[i] instanceof String name) {
                attributes.put(name, (String) values[i + 1]);
            }
        }
        return attributes;
    }

    @Nullable
    Definition parent() {
        return parent;
    }

    Definition requireParent() {
        return requireNonNull(parent);
    }

    void setParent(@Nullable Definition whole) {
        parent = whole;
    }

    boolean hasWholeName() {
        return hasWholeName;
    }

    /** Such as {@code public.orders.status}. A comment or a grant has its object's name. */
    String name() {
        if (hasWholeName) {
            return require(Property.NAME);
        }
        String own = get(Property.NAME);
        String qualifier = get(Property.QUALIFIER);
        return requireParent().name() + (own != null ? "." + own : qualifier != null ? " " + qualifier : "");
    }

    /** The name on its own side, quoted as other findings quote names. */
    String reportedName() {
        return SqlTerm.withPlainNames(unmapped().name());
    }

    /** The object with the names that its own side uses. */
    Definition unmapped() {
        return unmapped == null ? this : unmapped;
    }

    /** What pairs it with the other side's object. */
    String key() {
        if (key == null) {
            String keyword = get(Property.KEYWORD);
            String words = (keyword == null ? "" : keyword + " ")
                    + Objects.toString(get(Property.NAME), "")
                    + Objects.toString(get(Property.QUALIFIER), "");
            String own = kind.name() + " " + SqlTerm.withPlainNames(words);
            key = hasWholeName ? own : requireParent().key() + "\0" + own;
        }
        return key;
    }

    /** Such as {@code MATERIALIZED VIEW}. */
    String keyword() {
        String own = get(Property.KEYWORD);
        return own != null ? own : kind.name().replace('_', ' ');
    }

    /** As COMMENT ON names it, such as {@code TRIGGER audit ON public.orders}. */
    String sqlName() {
        if (hasWholeName || kind == ObjectKind.COLUMN) {
            return keyword() + " " + name();
        }
        Definition whole = requireParent();
        return keyword() + " " + get(Property.NAME) + " ON " + (whole.kind == ObjectKind.DOMAIN ? "DOMAIN " : "")
                + whole.name();
    }

    /** Whether it is a table, a view or a sequence. */
    boolean isRelation() {
        return switch (kind) {
            case TABLE, FOREIGN_TABLE, VIEW, MATERIALIZED_VIEW, SEQUENCE -> true;
            default -> false;
        };
    }
}
