package io.pgcmp.model;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.text.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import javax.sql.DataSource;

/**
 * What to do, as options and their values. Immutable, and so thread-safe.
 *
 * <pre>{@code
 * Request.of(dsn1, dsn2).with(Options.TABLE, "orders").with(Options.JOBS, "4")
 * }</pre>
 */
public final class Request {
    public static final Request EMPTY = new Request(Map.of(), List.of(), Map.of());

    private record TableOptions(NamePattern tables, Request options) {}

    private final Map<String, List<String>> values;
    private final List<TableOptions> overrides;
    private final Map<Side, DataSource> dataSources;

    private Request(Map<String, List<String>> values, List<TableOptions> overrides, Map<Side, DataSource> dataSources) {
        this.values = values;
        this.overrides = overrides;
        this.dataSources = dataSources;
    }

    public static Request of(String dsn1, String dsn2) {
        return EMPTY.with(Options.DSN1, dsn1).with(Options.DSN2, dsn2);
    }

    public static Request of(DataSource side1, DataSource side2) {
        return EMPTY.with(Side.ONE, side1).with(Side.TWO, side2);
    }

    /** Takes a side's connections from a {@code DataSource} of PostgreSQL's JDBC driver, in place of any DSN. */
    public Request with(Side side, DataSource source) {
        Map<Side, DataSource> changed = new HashMap<>(dataSources);
        changed.put(side, requireNonNull(source));
        return new Request(without(dsnOption(side)).values, overrides, changed);
    }

    /**
     * Sets an option to a value as a user would type it, or adds the value if the option is repeatable.
     *
     * @throws PgcmpException if the value is not valid for the option
     */
    public Request with(Option<?> option, String text) {
        option.parse(text);
        List<String> texts = new ArrayList<>(option.repeatable() ? texts(option) : List.of());
        texts.add(text);
        Map<String, List<String>> changed = new HashMap<>(values);
        changed.put(option.name(), List.copyOf(texts));
        return new Request(changed, overrides, dataSources);
    }

    /** Turns a flag on. */
    public Request with(Option<Boolean> flag) {
        return with(flag, "true");
    }

    public Request without(Option<?> option) {
        Map<String, List<String>> changed = new HashMap<>(values);
        changed.remove(option.name());
        return new Request(changed, overrides, dataSources);
    }

    /** Replaces {@link Options#PER_TABLE} options for the tables that match a psql pattern. The last match wins. */
    public Request forTables(String pattern, Request options) {
        for (String name : options.values.keySet()) {
            if (Options.PER_TABLE.stream().noneMatch(option -> option.name().equals(name))) {
                throw new PgcmpException("--" + name + " cannot be set for single tables");
            }
        }
        List<TableOptions> changed = new ArrayList<>(overrides);
        changed.add(new TableOptions(Options.TABLE.parse(pattern), options));
        return new Request(values, changed, dataSources);
    }

    /** The patterns given to {@link #forTables}. */
    public List<NamePattern> overridden() {
        return overrides.stream().map(TableOptions::tables).toList();
    }

    /** The options that hold for one table, whose names are given unquoted. */
    public Request at(String schema, String table) {
        if (overrides.isEmpty()) {
            return this;
        }
        Map<String, List<String>> merged = new HashMap<>(values);
        overrides.stream()
                .filter(each -> each.tables.matches(schema, table))
                .forEach(each -> merged.putAll(each.options.values));
        return new Request(merged, List.of(), dataSources);
    }

    /** Empty if the side is reached by its DSN. Of a DSN and a {@code DataSource}, the one given last holds. */
    public Optional<DataSource> dataSource(Side side) {
        return has(dsnOption(side)) ? Optional.empty() : Optional.ofNullable(dataSources.get(side));
    }

    private static Option<String> dsnOption(Side side) {
        return side == Side.ONE ? Options.DSN1 : Options.DSN2;
    }

    /** Whether the option was given, as against left at its default. */
    public boolean has(Option<?> option) {
        return values.containsKey(option.name());
    }

    /** The values as they were given. */
    public List<String> texts(Option<?> option) {
        return values.getOrDefault(option.name(), List.of());
    }

    /** The value given, else the default, if there is either. */
    public <T> Optional<T> find(Option<T> option) {
        return Optional.ofNullable(has(option) ? texts(option).get(0) : option.fallback())
                .map(option::parse);
    }

    /** The value given, else the default; an error if there is neither. */
    public <T> T get(Option<T> option) {
        return find(option).orElseThrow(() -> new PgcmpException(option + " is required"));
    }

    /** Every value of a repeatable option. */
    public <T> List<T> all(Option<T> option) {
        return texts(option).stream().map(option::parse).toList();
    }

    /** Every name given to a repeatable comma list. */
    public List<String> names(Option<List<String>> option) {
        return all(option).stream().flatMap(List::stream).toList();
    }

    /** The selection as one text, equal for two requests that compare the same things. */
    public String selection() {
        StringJoiner text = new StringJoiner(" ");
        for (Option<?> option : Options.SELECTION) {
            for (String value : texts(option).stream().sorted().toList()) {
                if (!option.isFlag()) {
                    text.add(option + "=" + Sql.literal(value));
                } else if (option.parse(value).equals(true)) {
                    text.add(option.toString());
                }
            }
        }
        overrides.forEach(each -> text.add(each.tables + "(" + each.options.selection() + ")"));
        return text.toString();
    }
}
