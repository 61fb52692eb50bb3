package io.pgcmp.internal.check;

import io.pgcmp.internal.catalog.Table;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Finding;
import io.pgcmp.model.Layout;
import io.pgcmp.model.Method;
import io.pgcmp.model.TableResult;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The diff file, the summary and the metrics list sequences and large objects as the rows of two tables. This class
 * alone converts between those rows and findings.
 *
 * <p>There can be millions of large objects, so their checksums are compared by a scan, as if they were a table. The
 * rows list every difference and are kept on disk. Findings are kept in memory, and name only the first ones.
 */
public final class CatalogRows {
    public static final String SEQUENCES = "pg_catalog.pg_sequences";

    /** Of each of the two kinds. */
    static final int MAX_FINDINGS = 1000;

    private static final Layout SEQUENCE_LAYOUT =
            new Layout(List.of("sequence"), List.of(), false, List.of("next_value"), null);

    private CatalogRows() {}

    static TableResult ofSequences(SequenceCheck.SequenceComparison sequences, Duration elapsed) {
        List<Difference> rows =
                sequences.behind().stream().map(CatalogRows::row).toList();
        Counts compared =
                Counts.ofRows(sequences.counts().side1(), sequences.counts().side2());
        Counts counts = rows.stream().reduce(compared, Counts::plus, Counts::plus);
        return new TableResult(
                SEQUENCES, SEQUENCE_LAYOUT, Method.BLOCKS, counts, elapsed, List.of(), sequences.notes(), null, rows);
    }

    private static Difference row(BehindSequence sequence) {
        boolean missing = sequence.next2() == null;
        return new Difference(
                oneValue(sequence.name()),
                oneValue(sequence.next1()),
                missing ? null : oneValue(sequence.next2()),
                missing ? List.of() : SEQUENCE_LAYOUT.columns(),
                sequence.certain());
    }

    private static List<@Nullable String> oneValue(@Nullable Object value) {
        return List.<@Nullable String>of(String.valueOf(value));
    }

    /** These findings, and one for each large object that the tables list. */
    public static List<Finding> withLargeObjects(List<Finding> findings, List<TableResult> tables) {
        Stream<Difference> rows = firstRows(tables, Table.largeObjects().name().toString());
        return Stream.concat(findings.stream(), rows.map(CatalogRows::largeObject))
                .toList();
    }

    /** What is left of the findings after a repair, whose tables list the sequences that it did not move. */
    public static List<Finding> afterRepair(List<Finding> findings, List<TableResult> tables) {
        Stream<Finding> sequences = firstRows(tables, SEQUENCES)
                .map(row -> BehindSequence.finding(objectName(row), row.row2() == null, row.settled(), null));
        return Stream.concat(findings.stream().filter(each -> each.kind() != Finding.ObjectKind.SEQUENCE), sequences)
                .toList();
    }

    /** The name of the sequence, or the OID of the large object, that a row stands for. */
    public static String objectName(Difference row) {
        return String.valueOf(row.key().get(0));
    }

    private static Finding largeObject(Difference row) {
        String detail = switch (row.kind()) {
            case CHANGED -> "the contents differ";
            case MISSING -> "missing on side 2";
            case EXTRA -> "exists only on side 2";
        };
        String remedy = row.kind() == Difference.Kind.EXTRA
                ? null
                : "Unlink on side 2 those that differ, and copy the large objects with pg_dump.";
        Finding.Severity severity = row.settled() ? Finding.Severity.BLOCKER : Finding.Severity.UNDECIDED;
        return new Finding(Finding.ObjectKind.LARGE_OBJECT, objectName(row), severity, detail, remedy);
    }

    private static Stream<Difference> firstRows(List<TableResult> tables, String name) {
        return tables.stream()
                .filter(table -> table.table().equals(name))
                .flatMap(table -> StreamSupport.stream(table.differences().spliterator(), false))
                .limit(MAX_FINDINGS);
    }
}
