package io.pgcmp.internal.settle.cause;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.CauseSum;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Sides;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A result read whole.
 *
 * @param rows by table and first value of the key, as in {@code "local 3"}
 */
record Causes(Map<String, Difference> rows, List<CauseSum> sums, List<String> notes) {
    static Causes compare(Sides sides, String... arguments) {
        return compare(Comparing.request(sides, arguments));
    }

    static Causes compare(Request request) {
        return of(Pgcmp.compare(request, Listener.NONE));
    }

    static Causes of(Result result) {
        try (result) {
            Map<String, Difference> rows = new LinkedHashMap<>();
            List<String> notes = new ArrayList<>();
            for (TableResult table : result.tables()) {
                assertThat(table.error()).isNull();
                assertThat(table.counts().unsettled()).as("%s", table.notes()).isZero();
                notes.addAll(table.notes());
                String name = table.table().replace("public.", "");
                table.differences()
                        .forEach(row -> rows.put(name + " " + row.key().get(0), row));
            }
            return new Causes(rows, result.causes(), notes);
        }
    }

    /** Such as {@code "local 3 changed written_on_side2"}. */
    List<String> lines() {
        return rows.entrySet().stream()
                .map(each -> each.getKey() + " " + each.getValue().kind() + " "
                        + each.getValue().cause())
                .toList();
    }

    List<String> linesWithCause() {
        return lines().stream().filter(line -> !line.endsWith(" null")).toList();
    }

    /** Runs the statements on side 1 in one transaction that subscription {@code sub} never gets, and returns its ID. */
    static long skip(Sides sides, String statements) {
        sides.side2().execute("ALTER SUBSCRIPTION sub DISABLE");
        sides.side1().awaitTrue("SELECT NOT active FROM pg_replication_slots WHERE slot_name = '" + sides.slot() + "'");
        sides.side2().awaitTrue("SELECT pid IS NULL FROM pg_stat_subscription WHERE subname = 'sub'");
        String id = sides.side1()
                .value("DO $$ BEGIN " + statements
                        + "; PERFORM set_config('test.id', txid_current()::text, false); END $$;"
                        + " SELECT current_setting('test.id')");
        sides.side2().execute("""
                SELECT pg_replication_origin_advance('pg_' || oid, '%s') FROM pg_subscription WHERE subname = 'sub';
                ALTER SUBSCRIPTION sub ENABLE""".formatted(sides.side1().value("SELECT pg_current_wal_lsn()")));
        sides.awaitApplied();
        return Long.parseLong(String.valueOf(id));
    }
}
