package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Method;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.TableResult;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Written;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Repairs of many or large rows. */
class BulkTest extends WithSides {
    /** The table is large enough for the digest, and so much differs that its rows are then compared by their hashes. */
    @ParameterizedTest
    @ValueSource(strings = {"id", "v, id DESC"})
    void maxRowsDiffer(String key) {
        pair.given("""
                CREATE TABLE t AS SELECT i AS id, md5(i::text) AS v, i AS u, 1.0 AS n, NULL::text AS empty, 0::float8 AS zero
                FROM generate_series(1, 9000) i""", """
                UPDATE t SET n = 1.00 WHERE id % 9 = 0; UPDATE t SET empty = '' WHERE id % 9 = 1;
                UPDATE t SET zero = '-0' WHERE id % 9 = 2; UPDATE t SET u = 9015 - u WHERE id % 9 = 3;
                UPDATE t SET id = -id WHERE id % 9 = 4""");
        sides.both(
                "ALTER TABLE t ADD UNIQUE (u); ALTER TABLE t ALTER id SET NOT NULL, ALTER v SET NOT NULL; CREATE UNIQUE INDEX ON t ("
                        + key + "); ANALYZE t");
        Repairing.Done done = pair.roundTrip(pair.request("--rows", "700"));
        assertThat(done.written()).isEqualTo(new Written(1000, 4000, 1000));
        assertThat(done.remaining().tables()).extracting(TableResult::method).containsExactly(Method.BLOCKS);
    }

    /** So many rows are sought by their first columns alone, in which rows that must stay are equal to them. */
    @Test
    void manyRowsWithoutAKeyAreToldFromThoseThatResembleThem() {
        pair.given("""
                CREATE TABLE t AS SELECT i AS id, (i / 100.0)::numeric(6, 2) AS total, kind, NULL::text AS empty
                FROM generate_series(1, 700) i, unnest('{stays,differs}'::text[]) kind;
                INSERT INTO t SELECT * FROM t WHERE id = 5; INSERT INTO t VALUES (NULL, NULL, 'differs', NULL)""", """
                UPDATE t SET empty = '' WHERE kind = 'differs'; INSERT INTO t VALUES (9, 0.09, 'stays', NULL)""");
        Repairing.Done done = pair.roundTrip(pair.request());
        assertThat(done.written()).isEqualTo(new Written(702, 0, 703));
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
    }

    /** They compress, so the table's size does not tell of them. */
    @Test
    void aBatchOfRowsThatAreLargerThanExpectedIsCutUp() throws IOException {
        pair.given("""
                CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT generate_series(1, 5000), 'small';
                UPDATE t SET v = repeat('x', CASE id WHEN 1 THEN 2000000 ELSE 200000 END) WHERE id <= 20; ANALYZE t""", "UPDATE t SET v = v || 'y' WHERE id <= 20");
        Repairing.Done done = pair.roundTrip(pair.request("--mem", "1MB"));
        assertThat(done.written()).isEqualTo(new Written(0, 20, 0));
        assertThat(Files.readAllLines(done.file())).allMatch(batch -> batch.length() < 2_100_000);
    }

    @Test
    void keysFromAFileWithoutValuesAreLookedUpInPiecesIfTheirRowsAreLarge() {
        pair.given(
                "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT generate_series(1, 20), repeat('x', 200000)",
                "UPDATE t SET v = v || 'y'");
        Path diff = pair.newFile();
        Pgcmp.compareAndReport(
                        pair.request("--format", "jsonl", "--keys-only", "--out", diff.toString()),
                        Listener.NONE,
                        OutputStream.nullOutputStream())
                .close();
        Request from = pair.request("--mem", "1MB").with(RepairOptions.FROM, diff.toString());
        assertThat(pair.script(from).remaining().counts().changed()).isEqualTo(20);
        assertThat(pair.apply(from.with(Options.SETTLE, "100ms")).written()).isEqualTo(new Written(0, 20, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"NULL", "''"})
    void rowsThatAPartialIndexLeavesOutAreNotOneGroup(String blank) throws IOException {
        pair.given("""
                CREATE TABLE t (id int PRIMARY KEY, u text); CREATE UNIQUE INDEX ON t (u) WHERE u <> '';
                INSERT INTO t SELECT i, i FROM generate_series(1, 200) i""", "UPDATE t SET u = " + blank);
        Repairing.Done done = pair.apply("--rows", "50");
        assertThat(done.written()).isEqualTo(new Written(0, 200, 0));
        assertThat(Files.readAllLines(done.file())).hasSize(1 + 4);
    }

    @Test
    void anIndexThatEqualityCannotUseIsNotScannedForEachRow() {
        pair.given("""
                CREATE TABLE t (id text COLLATE "POSIX" NOT NULL, v int); CREATE UNIQUE INDEX ON t (id COLLATE "C");
                INSERT INTO t SELECT generate_series(1, 600), 0""", "UPDATE t SET v = 1; DELETE FROM t WHERE id LIKE '%0'");
        assertThat(pair.apply().written()).isEqualTo(new Written(60, 540, 0));
        sides.side2().awaitTrue("SELECT n_tup_upd = 1140 AND n_tup_ins = 660 FROM pg_stat_user_tables");
        assertThat(Long.parseLong(sides.side2().value("SELECT seq_scan FROM pg_stat_user_tables")))
                .isLessThan(30);
    }
}
