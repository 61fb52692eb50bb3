package io.pgcmp.internal.schema;

import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Finding.Attribute;
import io.pgcmp.model.Finding.ObjectKind;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs the two sides' definitions, and keeps one finding for each cause. */
final class DefinitionFindings {
    private final Pair<Definitions> sides;
    private final DefinitionRule rule;

    /** All that differs, also for want of something else. */
    private final Map<DefinitionPair, Finding> found = new LinkedHashMap<>();

    private final Map<String, Finding> byKey = new HashMap<>();
    private final List<Finding> owners = new ArrayList<>();

    /** The schemas that one side lacks. */
    private final Set<String> oneSidedSchemas = new HashSet<>();

    private DefinitionFindings(Pair<Definitions> sides, DefinitionRule rule) {
        this.sides = sides;
        this.rule = rule;
    }

    static List<Finding> of(Pair<Definitions> sides, DefinitionRule rule) {
        DefinitionFindings findings = new DefinitionFindings(sides, rule);
        findings.compareAll();
        findings.found.entrySet().removeIf(entry -> findings.hasOtherCause(entry.getKey(), entry.getValue()));
        findings.joinRenamed();
        return Stream.concat(findings.found.values().stream(), findings.owners.stream())
                .sorted(Comparator.comparing(Finding::severity).reversed().thenComparing(Finding::object))
                .toList();
    }

    private void compareAll() {
        ColumnOrders orders = new ColumnOrders(sides);
        for (Definition side1 : sides.side1().all()) {
            Definition side2 = sides.side2().withKey(side1.key());
            compare(new DefinitionPair(side1, side2), orders.difference(side1));
            Finding owner = side2 == null ? null : rule.owner(side1, side2);
            if (owner != null) {
                owners.add(owner);
            }
        }
        for (Definition side2 : sides.side2().all()) {
            if (sides.side1().withKey(side2.key()) == null) {
                compare(new DefinitionPair(null, side2), null);
            }
        }
    }

    private void compare(DefinitionPair pair, @Nullable Attribute more) {
        Finding finding = rule.compare(pair, more);
        if (finding != null) {
            found.put(pair, finding);
            byKey.put(pair.either().key(), finding);
            if (finding.kind() == ObjectKind.SCHEMA && !pair.onBothSides()) {
                oneSidedSchemas.add(pair.either().require(Property.SCHEMA));
            }
        }
    }

    private boolean hasOtherCause(DefinitionPair pair, Finding finding) {
        if (!pair.onBothSides() && lacksWhatItNeeds(pair.either(), sides.get(pair.side()))) {
            return true;
        }
        // Whether a child inherits what it declares also changes with its parents, and with what they have.
        boolean redeclared = names(finding).equals(List.of("declaration"));
        if (redeclared && findingOf(pair.either().parent()) != null) {
            return true;
        }
        for (Side side : Side.values()) {
            Definition own = pair.get(side);
            for (String address : own == null ? List.<String>of() : own.list(Property.ORIGINS)) {
                Finding origin = findingOf(sides.get(side).at(address));
                if (origin != null && (redeclared || explains(origin, finding))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A partition's column can differ in other ways than its parent's does. */
    private static boolean explains(Finding origin, Finding derived) {
        return origin.severity() != Finding.Severity.UNDECIDED
                && (origin.kind() != derived.kind() || names(origin).containsAll(names(derived)));
    }

    private static List<String> names(Finding finding) {
        return finding.attributes().stream().map(Attribute::name).toList();
    }

    private boolean lacksWhatItNeeds(Definition definition, Definitions own) {
        if (definition.kind() != ObjectKind.SCHEMA && oneSidedSchemas.contains(definition.get(Property.SCHEMA))) {
            return true;
        }
        Stream<String> columns = definition.list(Property.COLUMNS).stream()
                .map(number -> definition.get(Property.PARENT) + "/" + number);
        return isOneSided(definition.parent())
                || Stream.concat(columns, definition.list(Property.NEEDS).stream())
                        .anyMatch(address -> isOneSided(own.at(address)));
    }

    private boolean isOneSided(@Nullable Definition definition) {
        Finding finding = findingOf(definition);
        return finding != null && names(finding).contains(DefinitionRule.EXISTS);
    }

    private @Nullable Finding findingOf(@Nullable Definition definition) {
        return definition == null ? null : byKey.get(definition.key());
    }

    /** An index or a constraint that is missing, and one like it on the same table of side 2, are one with two names. */
    private void joinRenamed() {
        Map<String, List<DefinitionPair>> byTable = found.keySet().stream()
                .filter(pair -> !pair.onBothSides())
                .filter(pair -> Set.of(ObjectKind.INDEX, ObjectKind.CONSTRAINT)
                        .contains(pair.either().kind()))
                .collect(Collectors.groupingBy(pair ->
                        pair.either().kind() + pair.either().requireParent().key()));
        for (List<DefinitionPair> pairs : byTable.values()) {
            for (DefinitionPair missing : pairs) {
                for (DefinitionPair extra : pairs) {
                    boolean opposite = missing.side() == Side.ONE && extra.side() == Side.TWO;
                    if (opposite && found.containsKey(extra) && rule.areAlike(missing.either(), extra.either())) {
                        found.put(missing, rule.renamed(missing.either(), extra.either()));
                        found.remove(extra);
                        break;
                    }
                }
            }
        }
    }
}
