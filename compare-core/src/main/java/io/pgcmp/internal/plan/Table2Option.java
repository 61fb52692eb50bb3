package io.pgcmp.internal.plan;

import io.pgcmp.internal.catalog.TableHierarchy;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Rename;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads {@code --table2} as the {@code --map} that it stands for. */
final class Table2Option {
    private Table2Option() {}

    /** Without a schema of its own, the name is looked for in that of side 1's table, then along the search path. */
    static Rename rule(TableName side1, NamePattern table2, List<String> searchPath, TablePairing pairing) {
        Optional<String> name = table2.literalName();
        if (name.isEmpty() || table2.isQualified() != table2.literalSchema().isPresent()) {
            throw new PgcmpException("--table2 takes one name, not the pattern \"" + table2 + "\"");
        }
        TableHierarchy side2 = pairing.own().side2();
        String schema = table2.literalSchema()
                .or(() -> Stream.concat(Stream.of(side1.schema()), searchPath.stream())
                        .map(pairing.names()::schema)
                        .filter(each -> side2.has(new TableName(each, name.get())))
                        .findFirst())
                .orElse(pairing.names().schema(side1.schema()));
        return new Rename(List.of(side1.schema(), side1.name()), List.of(schema, name.get()));
    }
}
