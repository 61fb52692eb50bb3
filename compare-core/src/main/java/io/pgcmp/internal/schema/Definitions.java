package io.pgcmp.internal.schema;

import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.model.Finding.ObjectKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One side's definitions, each tied to its parent. */
final class Definitions {
    private final List<Definition> all;
    private final Map<String, Definition> byAddress;
    private @Nullable Map<String, Definition> byKey;

    private Definitions(List<Definition> all, Map<String, Definition> byAddress) {
        this.all = all;
        this.byAddress = byAddress;
    }

    /** Drops those whose parent is not among them, such as the columns of an extension's table. A partition stands by itself. */
    static Definitions linking(List<Definition> read) {
        Map<String, Definition> byAddress = new HashMap<>();
        for (Definition definition : read) {
            String address = definition.get(Property.ADDRESS);
            if (address != null) {
                byAddress.put(address, definition);
            }
        }
        read.forEach(each -> each.setParent(byAddress.get(each.get(Property.PARENT))));
        return new Definitions(read, byAddress)
                .without(each -> each.parent() == null
                        && each.get(Property.PARENT) != null
                        && each.kind() != ObjectKind.TABLE
                        && each.kind() != ObjectKind.FOREIGN_TABLE);
    }

    /** Leaves out these objects and their parts. */
    Definitions without(Predicate<Definition> leftOut) {
        return only(each -> !isPartOf(each, leftOut));
    }

    Definitions only(Predicate<Definition> test) {
        List<Definition> kept = all.stream().filter(test).toList();
        return kept.size() == all.size() ? this : new Definitions(kept, byAddress);
    }

    private static boolean isPartOf(Definition part, Predicate<Definition> test) {
        for (Definition whole = part; whole != null; whole = whole.parent()) {
            if (test.test(whole)) {
                return true;
            }
        }
        return false;
    }

    List<Definition> all() {
        return all;
    }

    /** Also finds what has been left out. */
    @Nullable
    Definition at(String address) {
        return byAddress.get(address);
    }

    @Nullable
    Definition withKey(String key) {
        if (byKey == null) {
            byKey = new HashMap<>();
            for (Definition definition : all) {
                byKey.put(definition.key(), definition);
            }
        }
        return byKey.get(key);
    }
}
