package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Database;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Values are compared and repaired under the time zone and lc_monetary that replication converted them in. */
class TransferSettingsTest extends WithSides {
    private static final String ROWS = "INSERT INTO t VALUES (1, '2026-06-01 12:00+00'), (2, '2026-01-01 12:00+00');";

    @Test
    @Tag("versions")
    void aBinarySubscriptionConvertsNoTimestamp() {
        assumeTrue(oldestVersion() >= 14);
        tables("at timestamp", "at timestamptz", "INSERT INTO t VALUES (3, '2026-06-01 12:00');");
        set(sides.side2(), "TimeZone", "Europe/Berlin");
        sides.subscribeWith("binary = true", "pub");
        sides.side1().execute(ROWS);
        sides.awaitApplied();
        if (oldestVersion() >= 16) {
            assertMatch();
            sides.side2().execute("DELETE FROM t WHERE id = 1");
            pair.mends();
            assertThat(sides.side2().isTrue("SELECT at = '2026-06-01 12:00+00' FROM t WHERE id = 1"))
                    .isTrue();
        } else {
            assertThat(pair.apply().remaining().errors().toString()).contains("both kinds", "--timezone");
            assertThat(sides.side2().value("SELECT count(DISTINCT at) FROM t")).isEqualTo("3");
        }
    }

    @Test
    void sideOnePrintsInTheZoneOfTheReplicationRole() {
        tables("at timestamptz", "at timestamp", ROWS);
        set(sides.side1(), "TimeZone", "Asia/Tokyo");
        String sender = role(sides.side1(), "America/Chicago");
        sides.subscribeWith("enabled = false", "pub");
        sides.side2()
                .execute("ALTER SUBSCRIPTION sub CONNECTION '" + sides.side1().dsn(sender) + "';"
                        + "ALTER SUBSCRIPTION sub ENABLE");
        sides.awaitApplied();
        assertThat(assertMatch().notes()).anyMatch(note -> note.contains("America/Chicago"));

        sides.side2().execute("ALTER SUBSCRIPTION sub DISABLE");
        sides.side1().awaitTrue("SELECT NOT active FROM pg_replication_slots WHERE slot_name = '" + sides.slot() + "'");
        assertThat(Comparing.compare(sides, "--all").errors().toString()).contains("time zone side 1", "--timezone");
        assertMatch("--timezone", "America/Chicago");
    }

    @Test
    void sideTwoReadsInTheZoneOfTheTablesOwnSubscription() {
        tables("at timestamp", "at timestamptz", ROWS);
        set(sides.side2(), "TimeZone", "Asia/Tokyo");
        sides.side2()
                .execute("SET ROLE " + role(sides.side2(), "America/Chicago")
                        + "; CREATE SUBSCRIPTION other CONNECTION '"
                        + sides.side2().dsn()
                        + "' PUBLICATION other WITH (connect = false, slot_name = NONE)");
        sides.subscribeWith("enabled = false", "pub");
        sides.side2().execute("ALTER SUBSCRIPTION sub ENABLE");
        sides.side2().awaitTrue("SELECT count(*) = 2 FROM t");
        assertThat(assertMatch().notes()).anyMatch(note -> note.contains("Asia/Tokyo"));
    }

    @Test
    void moneyIsComparedAndRepairedByItsAmount() {
        currencies("ja_JP.UTF-8", "zh_CN.UTF-8");
        tables("m money, list money[]", "m money, list money[]", "");
        sides.side1().execute("INSERT INTO t VALUES (1, 100, '{5}'), (2, -1234567, NULL), (3, 7, NULL), (4, 0, NULL)");
        sides.subscribe("pub");
        assertMatch();

        // Row 3 gets the integer that side 1 stores.
        sides.side2()
                .execute(
                        "DELETE FROM t WHERE id = 2; UPDATE t SET m = 0.07 WHERE id = 3; INSERT INTO t VALUES (9, 1.25)");
        assertThat(Comparing.compare(sides, "--all").differences())
                .contains("public.t changed [3] [7, null] [0.07, null]");
        pair.mends();
        assertThat(sides.side2().value("SELECT sum(m::numeric) FROM t")).isEqualTo("-1234460.00");

        sides.side2().execute("DELETE FROM t WHERE id = 1");
        assertThat(pair.apply().written().total()).as("money inside an array").isZero();
    }

    @Test
    void aNumberIsStoredAsTheSameAmountOfMoney() {
        currencies("C", "ja_JP.UTF-8");
        tables("m numeric", "m money", "INSERT INTO t VALUES (1, 100), (2, 250);");
        sides.subscribe("pub");
        assertMatch();
        sides.side2().execute("DELETE FROM t WHERE id = 2");
        pair.mends();
        assertThat(sides.side2().value("SELECT m::numeric FROM t WHERE id = 2")).isEqualTo("250");
    }

    @Test
    @Tag("versions")
    void aBinarySubscriptionCopiesTheIntegerOfMoney() {
        assumeTrue(oldestVersion() >= 14);
        currencies("ja_JP.UTF-8", "zh_CN.UTF-8");
        tables("m money", "m money", "INSERT INTO t VALUES (1, 100);");
        sides.subscribeWith("binary = true", "pub");
        if (oldestVersion() >= 16) {
            assertMatch();
        } else {
            assertThat(Comparing.compare(sides, "--all").errors().toString()).contains("both kinds");
        }
    }

    private int oldestVersion() {
        return Math.min(
                sides.side1().server().majorVersion(), sides.side2().server().majorVersion());
    }

    private void tables(String side1, String side2, String rows) {
        sides.side1()
                .execute("CREATE TABLE t (id int PRIMARY KEY, " + side1 + ");" + rows
                        + "CREATE PUBLICATION pub FOR TABLE t");
        sides.side2().execute("CREATE TABLE t (id int PRIMARY KEY, " + side2 + ")");
    }

    private void currencies(String side1, String side2) {
        try {
            set(sides.side1(), "lc_monetary", side1);
            set(sides.side2(), "lc_monetary", side2);
        } catch (IllegalStateException e) {
            assumeTrue(false, "needs the locales " + side1 + " and " + side2);
        }
    }

    private static void set(Database database, String parameter, String value) {
        // SET refuses an unknown locale, where ALTER DATABASE may only remark on it.
        database.execute("SET %2$s = '%3$s'; ALTER DATABASE %1$s SET %2$s = '%3$s'"
                .formatted(database.name(), parameter, value));
    }

    /** A new superuser with a time zone of its own in this database. */
    private static String role(Database database, String zone) {
        String name = "role_" + database.name();
        database.execute("CREATE ROLE %1$s SUPERUSER LOGIN; ALTER ROLE %1$s IN DATABASE %2$s SET TimeZone = '%3$s'"
                .formatted(name, database.name(), zone));
        return name;
    }

    private Outcome assertMatch(String... arguments) {
        Outcome outcome = Comparing.compare(Comparing.with(Comparing.request(sides, "--all"), arguments));
        assertThat(outcome.status()).as("%s", outcome).isEqualTo(Status.MATCH);
        return outcome;
    }
}
