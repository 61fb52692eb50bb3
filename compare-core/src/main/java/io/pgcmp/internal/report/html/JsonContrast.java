package io.pgcmp.internal.report.html;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.github.difflib.patch.Chunk;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The paths at which two JSON documents differ. */
final class JsonContrast {
    /** A document is parsed whole. A larger one is compared as text, which takes no memory. */
    private static final int MAX_BYTES = 256 << 10;

    private static final int MAX_PATHS = 12;
    private static final int MAX_ARRAY_STEPS = 64;
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(64).build())
            .build();

    /** One side's values at the first paths that differ, and how many more do. */
    record JsonExcerpt(List<PathValue> paths, int morePaths) {}

    /** The value is null where this side has nothing at the path. */
    record PathValue(ValueExcerpt path, @Nullable ValueExcerpt value) {}

    /** Not Jackson's tree, to which 1.0 and 1.00 are equal. Scalars stay as they are written. */
    private sealed interface Node {}

    private record Scalar(String json) implements Node {}

    private record Elements(List<Node> elements) implements Node {}

    private record Members(Map<String, Node> members) implements Node {}

    private final Pair<List<PathValue>> paths = Pair.of(side -> new ArrayList<>());
    private int morePaths;

    private JsonContrast() {}

    /** Empty unless both values are objects or arrays that differ in more than their spelling. */
    static Optional<Pair<JsonExcerpt>> of(TextTuple one, TextTuple two) {
        Optional<Node> document1 = parse(one);
        Optional<Node> document2 = document1.flatMap(parsed -> parse(two));
        JsonContrast contrast = new JsonContrast();
        document2.ifPresent(other -> contrast.compare(new Pair<>("$", "$"), document1.orElseThrow(), other));
        return contrast.paths.side1().isEmpty()
                ? Optional.empty()
                : Optional.of(contrast.paths.map(values -> new JsonExcerpt(values, contrast.morePaths)));
    }

    private void compare(Pair<String> path, @Nullable Node one, @Nullable Node two) {
        if (one instanceof Members object1 && two instanceof Members object2) {
            Set<String> names = new LinkedHashSet<>(object1.members.keySet());
            names.addAll(object2.members.keySet());
            for (String name : names) {
                Node member1 = object1.members.get(name);
                Node member2 = object2.members.get(name);
                if (member1 == null || !member1.equals(member2)) {
                    String step = "." + (PLAIN_NAME.matcher(name).matches() ? name : quoted(name));
                    compare(path.map(start -> start + step), member1, member2);
                }
            }
        } else if (one instanceof Elements array1 && two instanceof Elements array2) {
            // Aligned first, so that one dropped element does not make all later ones differ.
            TextAlignment.deltas(array1.elements, array2.elements, MAX_ARRAY_STEPS)
                    .ifPresentOrElse(
                            deltas -> deltas.forEach(delta -> compare(path, delta.getSource(), delta.getTarget())),
                            () -> compare(path, new Chunk<>(0, array1.elements), new Chunk<>(0, array2.elements)));
        } else if (one == null || !one.equals(two)) {
            add(path, one, two);
        }
    }

    private void compare(Pair<String> path, Chunk<Node> one, Chunk<Node> two) {
        for (int i = 0; i < Math.max(one.size(), two.size()); i++) {
            // An element that a side lacks goes by its place on the other.
            int place1 = (i < one.size() ? one : two).getPosition() + i;
            int place2 = (i < two.size() ? two : one).getPosition() + i;
            compare(
                    new Pair<>(path.side1() + "[" + place1 + "]", path.side2() + "[" + place2 + "]"),
                    i < one.size() ? one.getLines().get(i) : null,
                    i < two.size() ? two.getLines().get(i) : null);
        }
    }

    private void add(Pair<String> path, @Nullable Node one, @Nullable Node two) {
        if (paths.side1().size() == MAX_PATHS) {
            morePaths++;
            return;
        }
        Pair<ValueExcerpt> both = one == null || two == null
                ? null
                : ValueExcerpt.contrast(TextTuple.of(List.of(print(one))), TextTuple.of(List.of(print(two))));
        for (Side side : Side.values()) {
            Node node = side == Side.ONE ? one : two;
            ValueExcerpt value = both != null ? both.get(side) : node == null ? null : ValueExcerpt.of(print(node));
            paths.get(side).add(new PathValue(ValueExcerpt.of(path.get(side)), value));
        }
    }

    private static Optional<Node> parse(TextTuple value) {
        int length = value.length(0);
        if (length < 2 || length > MAX_BYTES || "{[".indexOf(value.bytes()[value.start(0)]) < 0) {
            return Optional.empty();
        }
        try (JsonParser parser = JSON.createParser(value.piece(0, 0, length))) {
            parser.nextToken();
            Node document = read(parser);
            return parser.nextToken() == null ? Optional.of(document) : Optional.empty();
        } catch (IOException notJson) {
            return Optional.empty();
        }
    }

    private static Node read(JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            Map<String, Node> members = new LinkedHashMap<>();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                members.put(name, read(parser));
            }
            return new Members(members);
        }
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            List<Node> elements = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                elements.add(read(parser));
            }
            return new Elements(elements);
        }
        return new Scalar(parser.hasToken(JsonToken.VALUE_STRING) ? quoted(parser.getText()) : parser.getText());
    }

    private static String print(Node node) {
        if (node instanceof Members object) {
            return object.members.entrySet().stream()
                    .map(member -> quoted(member.getKey()) + ": " + print(member.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        return node instanceof Elements array
                ? array.elements.stream().map(JsonContrast::print).collect(Collectors.joining(", ", "[", "]"))
                : ((Scalar) node).json;
    }

    /** Control characters stay as they are, since the page gives each a sign. */
    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
