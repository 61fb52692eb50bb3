package io.pgcmp.internal.check;

import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.TableResult;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Lists sequences and large objects as the rows of two tables, as the files and the metrics have them. */
public final class CatalogRows {
    private CatalogRows() {}

    /** The findings for the sequences and large objects that these tables list. */
    public static List<Finding> findings(List<TableResult> tables) {
        return tables.stream()
                .flatMap(table -> switch (table.table()) {
                    case SequenceCheck.TABLE -> first(table).map(CatalogRows::sequence);
                    case "pg_catalog.pg_largeobject" -> first(table).map(CatalogRows::largeObject);
                    default -> Stream.<Finding>empty();
                })
                .toList();
    }

    private static Stream<Difference> first(TableResult table) {
        return StreamSupport.stream(table.differences().spliterator(), false).limit(1000);
    }

    private static Finding sequence(Difference row) {
        return finding(Finding.ObjectKind.SEQUENCE, row);
    }

    private static Finding largeObject(Difference row) {
        return finding(Finding.ObjectKind.LARGE_OBJECT, row);
    }

    private static Finding finding(Finding.ObjectKind kind, Difference row) {
        Finding.Severity severity = row.settled() ? Finding.Severity.BLOCKER : Finding.Severity.UNDECIDED;
        return new Finding(kind, String.valueOf(row.key().get(0)), severity, row.kind() + " on side 2", null);
    }
}
