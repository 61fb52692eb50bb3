package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;
import java.io.OutputStream;
import org.junit.jupiter.api.Test;

/** A table with many partitions is compared in parts, which may be others by the time of a repair --from. */
class DividedDiffFileTest extends WithSides {
    @Test
    void partsThatThisRunDoesNotHaveAreNoMatch() {
        long locks = Long.parseLong(
                sides.side1()
                        .value(
                                "SELECT current_setting('max_locks_per_transaction')::int * current_setting('max_connections')::int"));
        // A table is divided if it needs over an eighth of the locks. Each partition takes one, and fifty for its
        // indexes.
        long partitions = locks / 8 / 51 + 2;
        sides.side1().execute("""
                CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id);
                DO $$ BEGIN FOR i IN 1..49 LOOP CREATE INDEX ON t (id); END LOOP; END $$;
                DO $$ BEGIN FOR i IN 1..%d LOOP
                  EXECUTE format('CREATE TABLE t%%s PARTITION OF t FOR VALUES IN (%%1$s)', i); INSERT INTO t VALUES (i);
                END LOOP; END $$""".formatted(partitions));
        sides.side2().execute("CREATE TABLE t (id int PRIMARY KEY)");
        String diff = pair.newFile().toString();
        Request comparison = pair.request("--table", "t", "--jobs", "64", "--format", "jsonl", "--out", diff);
        Pgcmp.compareAndReport(comparison, Listener.NONE, OutputStream.nullOutputStream())
                .close();

        Request repair = pair.request("--table", "t", "--jobs", "1").with(RepairOptions.FROM, diff);
        assertThat(pair.apply(repair).written().inserted()).isEqualTo(partitions);

        sides.side1()
                .execute("DO $$ BEGIN FOR i IN 3..%d LOOP EXECUTE 'DROP TABLE t' || i; END LOOP; END $$"
                        .formatted(partitions));
        assertThatThrownBy(() -> pair.apply(repair)).hasMessageContaining("part of a selected table");
    }
}
