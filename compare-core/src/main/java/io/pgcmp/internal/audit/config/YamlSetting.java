package io.pgcmp.internal.audit.config;

import io.pgcmp.internal.text.NameSuggester;
import io.pgcmp.model.PgcmpException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A key of a YAML file with its value, which stays the text that was typed. An error gives the line and never quotes a
 * value, since a slip of the keyboard can put a password anywhere.
 */
record YamlSetting(Path file, int line, String key, Node value) {
    /** The whole file. */
    static YamlSetting read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            Node root = new Yaml(new LoaderOptions()).compose(new UnicodeReader(in));
            if (root == null) {
                throw new PgcmpException("\"" + file + "\" is empty");
            }
            return new YamlSetting(file, line(root.getStartMark()), "", root);
        } catch (MarkedYAMLException e) {
            // Its message quotes the file, so it is not even kept as the cause. The context is a fixed phrase.
            throw error(file, line(e.getProblemMark()), "invalid YAML")
                    .detail(
                            e.getContext() == null || e.getContextMark() == null
                                    ? null
                                    : "It was found " + e.getContext().replaceFirst("^expected", "where YAML expects")
                                            + " that starts on line " + line(e.getContextMark()) + ".")
                    .hint("Indent with spaces, not tabs. Replace any no-break space. Put a value in single quotes"
                            + " if it starts with a sign such as * or holds \": \".");
        } catch (YAMLException e) {
            if (e.getCause() instanceof IOException cause && !(cause instanceof CharacterCodingException)) {
                throw PgcmpException.io("read \"" + file + "\"", cause);
            }
            throw new PgcmpException("\"" + file + "\" cannot be read as YAML")
                    .detail("It is not in UTF-8, holds a control character, or is too large or too deeply nested.");
        } catch (IllegalArgumentException e) {
            throw new PgcmpException("\"" + file + "\" holds an invalid escape sequence");
        } catch (IOException e) {
            throw PgcmpException.io("read \"" + file + "\"", e);
        }
    }

    /** The keys under this one, which the user chose, in the file's order. */
    Map<String, YamlSetting> entries() {
        if (!(value instanceof MappingNode mapping) || mapping.getValue().isEmpty()) {
            throw error("expected keys with values" + (key.isEmpty() ? "" : " under" + shown(key)));
        }
        Map<String, YamlSetting> entries = new LinkedHashMap<>();
        for (NodeTuple tuple : mapping.getValue()) {
            int at = line(tuple.getKeyNode().getStartMark());
            String name = new YamlSetting(file, at, key, tuple.getKeyNode()).text();
            YamlSetting entry = new YamlSetting(file, at, name, tuple.getValueNode());
            YamlSetting first = entries.put(name, entry);
            if (first != null) {
                throw entry.error("duplicate key" + shown(name)).detail("The first is on line " + first.line + ".");
            }
        }
        return entries;
    }

    /** The keys under this one, which must be among {@code known}. */
    Map<String, YamlSetting> entries(Collection<String> known) {
        Map<String, YamlSetting> entries = entries();
        for (YamlSetting entry : entries.values()) {
            if (!known.contains(entry.key)) {
                // Between braces, a comma in a password makes the rest of it a key without a value.
                boolean stray = ((MappingNode) value).getFlowStyle() == FlowStyle.FLOW
                        && entry.value instanceof ScalarNode scalar
                        && scalar.getValue().isEmpty();
                throw entry.unknown("key", stray ? "" : entry.key, known);
            }
        }
        return entries;
    }

    /** The items of a list, or the one value. */
    List<YamlSetting> items() {
        if (!(value instanceof SequenceNode sequence)) {
            return List.of(this);
        }
        if (sequence.getValue().isEmpty()) {
            throw error("the list of" + shown(key) + " is empty");
        }
        return sequence.getValue().stream()
                .map(item -> new YamlSetting(file, line(item.getStartMark()), key, item))
                .toList();
    }

    String text() {
        if (!(value instanceof ScalarNode scalar)) {
            throw error("expected a single value for" + shown(key)).hint("Quote a value that starts with [ or {.");
        }
        // YAML would take the first word of "!a b" away from the value.
        if (!scalar.getTag().startsWith("tag:yaml.org,2002:")) {
            throw error("a value starts with !").hint("Put it in single quotes.");
        }
        if (scalar.getValue().isBlank()) {
            throw error("the key" + shown(key) + " has no value");
        }
        return scalar.getValue().strip();
    }

    /** The value as {@code parser} reads it, which throws {@link IllegalArgumentException} with what it expected. */
    <T> T parse(Function<String, T> parser) {
        try {
            return parser.apply(text());
        } catch (IllegalArgumentException e) {
            String reason = e instanceof InvalidPathException path ? path.getReason() : e.getMessage();
            throw error("invalid value for" + shown(key) + ": " + reason);
        }
    }

    /** A path, where a relative one starts at the file's directory, whichever directory a scheduler runs pgcmp in. */
    Path path(Function<String, String> expand) {
        return parse(text -> {
            if (text.equals("-") || text.startsWith("~")) {
                throw new IllegalArgumentException("expected a path; - and ~ have no special meaning here");
            }
            return file.resolveSibling(expand.apply(text));
        });
    }

    PgcmpException unknown(String what, String name, Collection<String> known) {
        return error("unknown " + what + shown(name)).hint(NameSuggester.hint(name, known));
    }

    PgcmpException error(String message) {
        return error(file, line, message);
    }

    private static PgcmpException error(Path file, int line, String message) {
        return new PgcmpException(file + ", line " + line + ": " + message);
    }

    /** A space and the name in quotes, unless it may be a piece of a connection string. */
    static String shown(String name) {
        return name.matches("[^=@:/]{1,63}") ? " \"" + name + "\"" : "";
    }

    private static int line(Mark mark) {
        return mark.getLine() + 1;
    }
}
