package io.pgcmp.internal.replication;

import static io.pgcmp.Comparing.compare;
import static io.pgcmp.internal.replication.Replicas.ROWS;
import static io.pgcmp.internal.replication.Replicas.TABLE;
import static io.pgcmp.internal.replication.Replicas.assertRefused;
import static io.pgcmp.internal.replication.Replicas.assertUnsettled;
import static io.pgcmp.internal.replication.Replicas.pause;
import static io.pgcmp.internal.replication.Replicas.settling;
import static io.pgcmp.internal.replication.Replicas.subscribe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import io.pgcmp.testdata.Await;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Set-ups other than one publisher with one healthy subscriber. */
@Tag("versions")
class TopologyTest {
    private final Sides sides = Sides.create();
    private final Database a = sides.side1();
    private final Database b = sides.side2();
    private final String slot = "s_" + b.name();

    @TempDir
    Path directory;

    @BeforeEach
    void create() {
        sides.both(TABLE);
        a.execute(ROWS + "CREATE PUBLICATION p FOR TABLE t");
    }

    @AfterEach
    void drop() {
        sides.close();
    }

    private Replicas.Repair repair(Sides pair, String... arguments) {
        return Replicas.repair(Comparing.request(pair, arguments), directory);
    }

    private static Outcome briefly(Sides pair) {
        return compare(pair, "--table", "t", "--settle", "300ms");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theEndsOfAChainConfirmNothing(boolean sameName) {
        subscribe(a, b, slot, "p");
        try (Database c = Server.shared(1).createDatabase()) {
            c.execute(TABLE);
            b.execute("CREATE PUBLICATION p FOR TABLE t");
            subscribe(b, c, sameName ? slot : slot + "_c", "p");
            Sides ends = new Sides(a, c);
            assertThat(compare(ends, "--table", "t").status()).isEqualTo(Status.MATCH);
            assertThat(settling(ends)).contains("unsettled");
            assertThat(settling(new Sides(c, a))).contains("unsettled");
            assertThat(settling(sides)).contains("applied position");
            assertThat(settling(new Sides(b, c))).contains("applied position");

            Holding lock = Holding.lock(c, "t", "EXCLUSIVE");
            try (lock) {
                a.execute("INSERT INTO t VALUES (11, 'on its way')");
                assertRefused(repair(ends, "--table", "t", "--settle", "300ms"), "cannot be tied");
            }
            c.awaitTrue("SELECT count(*) = 11 FROM t");
        }
    }

    @Test
    void aSlotOfTheRightNameConfirmsNothingWhileNoWorkerRuns() {
        subscribe(a, b, slot, "p");
        b.execute("DELETE FROM t WHERE id = 1");
        pause(a, b, slot);
        a.execute("SELECT pg_replication_slot_advance('" + slot + "', pg_current_wal_lsn())");

        assertUnsettled(briefly(sides), "is disabled");
    }

    @Test
    void aLostSlotKeepsTheRowFilterAndTheColumnList() {
        assumeTrue(a.server().majorVersion() >= 15);
        a.execute("ALTER PUBLICATION p SET TABLE t (id) WHERE (id <= 5)");
        subscribe(a, b, slot, "p");
        pause(a, b, slot);
        a.execute("SELECT pg_drop_replication_slot('" + slot + "')");
        assertThat(compare(sides, "--subscription", slot).status()).isEqualTo(Status.MATCH);

        a.execute("DELETE FROM t WHERE id = 1");
        assertThat(settling(sides)).contains("unsettled");
        assertRefused(repair(sides, "--table", "t", "--settle", "200ms"), "--as-is");
        assertThatThrownBy(() -> repair(new Sides(b, a), "--table", "t", "--as-is"))
                .hasMessageContaining("side 1 subscribes");
    }

    @Test
    void aStandbyOfTheSubscriberAndOneThatIsDecodedFromConfirmNothing() {
        try (Server primary = Server.start();
                Server standby = primary.startStandby("hot_standby_feedback=on");
                Database middle = primary.createDatabase()) {
            middle.execute(TABLE + "CREATE PUBLICATION p FOR TABLE t");
            subscribe(a, middle, slot, "p");
            new Sides(middle, standby.database("postgres")).awaitApplied();
            Database copy = standby.database(middle.name());
            assertThat(settling(new Sides(a, copy))).contains("unsettled");
            assertThat(settling(new Sides(middle, copy))).contains("replay position");
            assertThat(settling(new Sides(copy, b))).contains("by time");

            if (primary.majorVersion() >= 16) {
                CompletableFuture<Void> subscribed =
                        CompletableFuture.runAsync(() -> b.execute("CREATE SUBSCRIPTION s CONNECTION '" + copy.dsn()
                                + "' PUBLICATION p WITH (copy_data = false)"));
                Await.until(
                        "the slot",
                        () -> middle.value("SELECT pg_log_standby_snapshot()") != null && subscribed.isDone());
                subscribed.join();
                assertThat(settling(new Sides(middle, b))).contains("unsettled");
            }
        }
    }

    @Test
    void anotherToolsSlotMakesDifferencesSettleByTime() {
        assertThat(settling(sides)).contains("compared as they are");
        a.execute("SELECT pg_create_logical_replication_slot('pg_1_sync_2_"
                + a.server().port() + "', 'pgoutput')");
        assertThat(settling(sides)).contains("compared as they are");

        a.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
        assertThat(settling(sides)).contains("by time");
        assertThat(briefly(sides).counts().missing()).isEqualTo(10);
        assertRefused(repair(sides, "--table", "t", "--settle", "200ms"), slot);
        assertThat(repair(sides, "--table", "t", "--as-is").written()).isEqualTo(10);
    }

    @Test
    void anActiveSlotMustHavePassedTheRow() {
        b.execute(ROWS);
        try (Database reader = Server.shared(2).createDatabase()) {
            reader.execute(TABLE);
            subscribe(a, reader, slot, "p");
            Holding lock = Holding.lock(reader, "t", "EXCLUSIVE");
            try (lock) {
                a.execute("INSERT INTO t VALUES (11, 'on its way')");
                assertUnsettled(briefly(sides), "the reader of slot \"" + slot + "\" is behind");
            }
        }
    }

    @Test
    void swappedSidesAreSettledToo() {
        subscribe(a, b, slot, "p");
        Sides swapped = new Sides(b, a);
        Holding lock = Holding.lock(b, "t", "EXCLUSIVE");
        try (lock) {
            a.execute("INSERT INTO t VALUES (11, 'on its way')");
            assertUnsettled(briefly(swapped), "side 1 is");
        }
        b.execute("DELETE FROM t WHERE id = 1");
        assertThat(compare(swapped, "--table", "t").differences()).containsExactly("public.t extra [1] null [x]");
    }

    @Test
    void aTableThatIsPublishedButNotSubscribedIsReportedAndNotFilled() {
        subscribe(a, b, slot, "p");
        sides.both("CREATE TABLE later (line text); CREATE TABLE empty (line text)");
        a.execute("INSERT INTO later VALUES ('a'); ALTER PUBLICATION p ADD TABLE later, empty");

        Outcome outcome = compare(sides, "--subscription", slot);
        assertThat(outcome.counts().missing()).isEqualTo(1);
        assertThat(outcome.tables())
                .flatExtracting(TableResult::findings)
                .hasSize(2)
                .allMatch(fault -> String.valueOf(fault.remedy()).contains("REFRESH PUBLICATION"));
        assertThat(compare(sides, "--table", "empty").status()).isEqualTo(Status.MATCH);
        assertRefused(repair(sides, "--table", "later"), "REFRESH PUBLICATION");
        assertRefused(repair(sides, "--table", "later", "--as-is"), "REFRESH PUBLICATION");
    }

    @Test
    void aStuckCopyIsNotCalledReplicated() {
        b.execute(ROWS);
        sides.subscribeWith("enabled = false", "p");
        b.execute("ALTER SUBSCRIPTION sub ENABLE");

        Outcome outcome = compare(sides, "--subscription", "sub");
        assertThat(outcome.status()).isEqualTo(Status.DIFFERENT);
        assertThat(outcome.schema()).singleElement().asString().contains("has not finished its first copy");
        assertThat(outcome.notes()).noneMatch(note -> note.contains("replicates this table"));
        b.execute("DELETE FROM t WHERE id = 1");
        assertRefused(repair(sides, "--table", "t", "--settle", "200ms"), "first copy");
    }

    @Test
    void aTableThatFellOutOfThePublicationDiffers() {
        subscribe(a, b, slot, "p");
        a.execute("ALTER PUBLICATION p DROP TABLE t");

        assertThat(compare(sides, "--subscription", slot).schema())
                .singleElement()
                .asString()
                .contains("in none of its publications");
    }

    @Test
    void rowFiltersCombineForEachKindOfChange() {
        assumeTrue(a.server().majorVersion() >= 15);
        a.execute("""
                DELETE FROM t; ALTER PUBLICATION p SET (publish = 'delete, truncate');
                CREATE PUBLICATION low FOR TABLE t WHERE (id <= 5) WITH (publish = 'insert, update')""");
        subscribe(a, b, slot, "p, low");
        a.execute(ROWS);
        sides.awaitApplied();
        assertThat(compare(sides, "--table", "t").status()).isEqualTo(Status.MATCH);

        a.execute("ALTER PUBLICATION p SET TABLE t WHERE (id = 1); DELETE FROM t WHERE id = 2");
        Replicas.Repair repair = repair(sides, "--table", "t");
        assertThat(repair.written()).isZero();
        assertThat(repair.remaining().notes()).anyMatch(note -> note.contains("leaves out deletes"));
    }

    @Test
    void aViewAndATableThatAReplicaTriggerFillsAreSettledToo() {
        sides.both("""
                CREATE VIEW v AS TABLE t; CREATE TABLE log (id int PRIMARY KEY);
                CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO public.log VALUES (new.id); RETURN new; END'""");
        subscribe(a, b, slot, "p");
        Holding lock = Holding.lock(b, "t", "EXCLUSIVE");
        try (lock) {
            a.execute("INSERT INTO t VALUES (11, 'on its way')");
            assertUnsettled(compare(sides, "--table", "v", "--settle", "300ms"), "of WAL behind");
        }
        sides.awaitApplied();
        sides.both(
                "CREATE TRIGGER log AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION log(); ALTER TABLE t ENABLE ALWAYS TRIGGER log");
        Holding again = Holding.lock(b, "t", "EXCLUSIVE");
        try (again) {
            a.execute("INSERT INTO t VALUES (12, 'on its way')");
            assertThat(repair(sides, "--table", "log", "--settle", "300ms").written())
                    .isZero();
            assertThatThrownBy(() -> repair(new Sides(b, a), "--table", "log"))
                    .hasMessageContaining("side 1 subscribes");
        }
        b.awaitTrue("SELECT count(*) = 1 FROM log");
    }

    @Test
    void anotherPublishersPublicationOfTheSameNameIsNoObstacle() {
        subscribe(a, b, slot, "p");
        try (Database other = a.server().createDatabase()) {
            new Sides(other, b).both("CREATE TABLE x (id int PRIMARY KEY)");
            other.execute("CREATE PUBLICATION p FOR TABLE x");
            subscribe(other, b, slot + "_other", "p");
            b.execute("UPDATE t SET id = 11 WHERE id = 1");

            assertThat(repair(sides, "--table", "t").written()).isEqualTo(2);
        }
    }

    @Test
    void aTableWhosePublicationHasNoSubscriberYetIsNotFilled() {
        assertRefused(repair(sides, "--table", "t"), "but not subscribed");
    }

    @Test
    void aPartitionThatIsSentThroughItsRootIsNotEmptiedOrDoubled() {
        assumeTrue(a.server().majorVersion() >= 13 && b.server().majorVersion() >= 13);

        String parts =
                "CREATE TABLE r (id int) PARTITION BY RANGE (id); CREATE TABLE r1 PARTITION OF r FOR VALUES FROM (0) TO (%d); CREATE TABLE r0 PARTITION OF r DEFAULT;";
        a.execute(parts.formatted(5)
                + "CREATE TABLE r2 PARTITION OF r FOR VALUES FROM (8) TO (20); INSERT INTO r SELECT id FROM t;"
                + "CREATE PUBLICATION root FOR TABLE r WITH (publish_via_partition_root)");
        b.execute(parts.formatted(7) + "CREATE TABLE r2 (id int)");
        subscribe(a, b, slot, "root");

        assertThat(repair(sides, "--table", "r1").written()).isZero();
        assertRefused(repair(sides, "--table", "r2"), "Name the root");
    }

    @Test
    void onePartitionWhosePublicationLeavesOutDeletesKeepsItsRows() {
        sides.both("""
                CREATE TABLE r (id int PRIMARY KEY) PARTITION BY RANGE (id);
                CREATE TABLE old PARTITION OF r FOR VALUES FROM (0) TO (5); CREATE TABLE recent PARTITION OF r DEFAULT""");
        a.execute("""
                INSERT INTO r SELECT id FROM t; ALTER PUBLICATION p SET TABLE recent;
                CREATE PUBLICATION archive FOR TABLE old WITH (publish = 'insert, update')""");
        subscribe(a, b, slot, "p, archive");
        a.execute("DELETE FROM old");

        assertThat(repair(sides, "--table", "r").written()).isZero();
    }

    @Test
    void rowsThatAreUpdatedButNotInsertedLeaveTheVerdictOpen() {
        assumeTrue(a.server().majorVersion() >= 15);
        a.execute("""
                ALTER PUBLICATION p SET (publish = 'update, delete, truncate');
                CREATE PUBLICATION low FOR TABLE t WHERE (id <= 5) WITH (publish = 'insert')""");
        subscribe(a, b, slot, "p, low");
        b.execute("UPDATE t SET v = 'drift' WHERE id = 8");

        assertThat(compare(sides, "--table", "t").status()).isEqualTo(Status.INCONCLUSIVE);
        assertThat(compare(sides, "--publication", "p").counts().changed()).isEqualTo(1);
    }

    @Test
    void aPartitionThatArrivesThroughAChainIsNotVouchedForByAnother() {
        String table = """
                CREATE TABLE r (id int PRIMARY KEY) PARTITION BY RANGE (id);
                CREATE TABLE old PARTITION OF r FOR VALUES FROM (0) TO (5); CREATE TABLE recent PARTITION OF r DEFAULT;""";
        sides.both(table);
        a.execute("ALTER PUBLICATION p SET TABLE recent");
        subscribe(a, b, slot, "p");
        try (Database middle = a.server().createDatabase()) {
            middle.execute(table + "CREATE PUBLICATION onward FOR TABLE old");
            subscribe(middle, b, slot + "_middle", "onward");
            a.execute("INSERT INTO r VALUES (1)");

            assertRefused(repair(sides, "--table", "r", "--settle", "200ms"), "cannot be tied");
            sides.both("CREATE VIEW v AS TABLE r");
            assertThat(Pgcmp.explain(Comparing.request(sides, "--table", "v")).lines())
                    .anyMatch(line -> line.contains("stay unsettled"));
        }
    }

    @Test
    void anotherPublisherThatFeedsTheRootLeavesThePartitionsSettledByLsn() {
        assumeTrue(a.server().majorVersion() >= 13 && b.server().majorVersion() >= 13);

        sides.both(
                "CREATE TABLE r (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE r1 PARTITION OF r DEFAULT");
        a.execute("INSERT INTO r VALUES (1); ALTER PUBLICATION p SET TABLE r");
        subscribe(a, b, slot, "p");
        try (Database other = a.server().createDatabase()) {
            other.execute("CREATE TABLE r (id int PRIMARY KEY); CREATE PUBLICATION p FOR TABLE r");
            subscribe(other, b, slot + "_other", "p");
            b.execute("DELETE FROM r");

            assertThat(repair(sides, "--table", "r").written()).isEqualTo(1);
        }
    }

    @Test
    void aSlotOnSide2AloneMayMeanSwappedSides() {
        a.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");

        assertRefused(repair(new Sides(b, a), "--table", "t", "--settle", "200ms"), "swapped");
    }

    @Test
    void aResumedRunSeesATableThatLeftThePublicationMeanwhile() {
        sides.both("CREATE TABLE z (id int PRIMARY KEY)");
        a.execute("ALTER PUBLICATION p ADD TABLE z");
        subscribe(a, b, slot, "p");
        Request request = Comparing.request(
                sides, "--subscription", slot, "--lock-timeout", "100ms", "--resume", "--state", directory.toString());
        Holding lock = Holding.lock(b, "z", "ACCESS EXCLUSIVE");
        try (lock) {
            assertThat(compare(request).errors()).hasSize(1);
        }
        a.execute("ALTER PUBLICATION p DROP TABLE t");

        Outcome resumed = compare(request);
        assertThat(resumed.notes()).anyMatch(note -> note.startsWith("resumed"));
        assertThat(resumed.status()).isEqualTo(Status.DIFFERENT);
    }

    @Test
    void aRowThatIsSentThroughItsRootIsRepairedWhereTheApplyWorkerLooksForIt() {
        assumeTrue(a.server().majorVersion() >= 13 && b.server().majorVersion() >= 13);

        a.execute("""
                CREATE TABLE m (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE m1 PARTITION OF m DEFAULT;
                INSERT INTO m VALUES (1); CREATE PUBLICATION root FOR TABLE m WITH (publish_via_partition_root)""");
        b.execute("CREATE TABLE m (id int PRIMARY KEY); CREATE TABLE m1 () INHERITS (m)");
        subscribe(a, b, slot, "root", "copy_data = false");

        assertThat(repair(sides, "--table", "m", "--as-is").written()).isEqualTo(1);
        assertThat(b.value("SELECT count(*) FROM ONLY m")).isEqualTo("1");
    }

    @Test
    void anExtensionThatCannotBeReadMayFeedAnyTable() {
        b.execute("CREATE SCHEMA spock; CREATE TABLE spock.subscription ()");

        assertThat(settling(sides)).contains("unsettled");
        assertRefused(repair(sides, "--table", "t", "--settle", "200ms"), "extension \"spock\"");
    }

    @Test
    void refusedWalFunctionsLeaveTimeAsTheOnlyCheck() {
        subscribe(a, b, slot, "p");
        sides.both(
                "CREATE ROLE %1$s LOGIN; GRANT SELECT ON t TO %1$s; REVOKE ALL ON FUNCTION pg_current_wal_insert_lsn FROM PUBLIC"
                        .formatted(slot));
        b.execute("DELETE FROM t WHERE id = 1");
        Request request = Comparing.with(Request.of(a.dsn(slot), b.dsn(slot)), "--table", "t");

        assertThat(Pgcmp.explain(request).lines()).anyMatch(line -> line.contains("refuses the functions"));
        assertThat(compare(Comparing.with(request, "--settle", "200ms"))
                        .counts()
                        .missing())
                .isEqualTo(1);
    }
}
