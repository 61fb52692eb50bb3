package io.pgcmp.internal.watch;

import static java.util.stream.Collectors.joining;

import io.pgcmp.internal.settle.Holding;
import io.pgcmp.model.Side;
import io.pgcmp.testdata.Sides;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The ways in which a table can change that a watcher might miss. Each has a published table of its own, {@code (id,
 * value, other, mood)}, and adds an amount to a value on one side. With an amount of 0 the sides stay equal.
 */
enum Trap {
    LOCAL_WRITE(Side.TWO, "UPDATE %1$s SET value = value + %2$d"),
    ASYNCHRONOUS_COMMIT(Side.TWO, "SET synchronous_commit = off; UPDATE %1$s SET value = value + %2$d WHERE id = 2"),
    NEW_KEY(Side.TWO, "UPDATE %1$s SET id = 9 WHERE id = 1; UPDATE %1$s SET id = 1 - %2$d WHERE id = 9"),
    OTHER_ORIGIN(Side.TWO, """
            SELECT pg_replication_origin_create('%1$s'); SELECT pg_replication_origin_session_setup('%1$s');
            UPDATE %1$s SET value = value + %2$d;
            SELECT pg_replication_origin_session_reset(); SELECT pg_replication_origin_drop('%1$s')"""),
    PREPARED(
            Side.TWO,
            "BEGIN; UPDATE %1$s SET value = value + %2$d; PREPARE TRANSACTION 'trap'; COMMIT PREPARED 'trap'"),
    /** Side 2's trigger adds {@code other} to each value that arrives. */
    REPLICA_TRIGGER(Side.ONE, "UPDATE %1$s SET other = %2$d"),
    NOT_SENT(Side.ONE, "BEGIN; " + Trap.UNSENT_UPDATE + "; COMMIT"),
    /** The commit waits for a standby, and is decoded long before it is visible. */
    INVISIBLE_COMMIT(Side.ONE, Trap.UNSENT_UPDATE),
    DETACHED(Side.ONE, """
            BEGIN; ALTER TABLE %1$s DETACH PARTITION %1$s_all; UPDATE %1$s_all SET value = value + %2$d;
            ALTER TABLE %1$s ATTACH PARTITION %1$s_all DEFAULT; COMMIT"""),
    REWRITE(Side.ONE, "ALTER TABLE %1$s ALTER value TYPE int USING value + %2$d"),
    TRUNCATED(Side.TWO, """
            BEGIN; CREATE TEMP TABLE kept AS TABLE %1$s; TRUNCATE %1$s; INSERT INTO %1$s SELECT * FROM kept WHERE id > %2$d; COMMIT"""),
    NO_IDENTITY(Side.TWO, """
            BEGIN; ALTER TABLE %1$s REPLICA IDENTITY NOTHING; DELETE FROM %1$s WHERE id = %2$d;
            ALTER TABLE %1$s REPLICA IDENTITY DEFAULT; COMMIT"""),
    UNLOGGED(
            Side.TWO,
            "ALTER TABLE %1$s SET UNLOGGED; UPDATE %1$s SET value = value + %2$d; ALTER TABLE %1$s SET LOGGED"),
    /** No row is written, but each now reads otherwise. */
    RENAMED_LABEL(Side.TWO, """
            BEGIN; ALTER TYPE %1$s_mood RENAME VALUE 'glad' TO 'was'; ALTER TYPE %1$s_mood RENAME VALUE 'was' TO '%3$s'; COMMIT"""),
    RENAMED_COLUMN(Side.TWO, """
            BEGIN; ALTER TABLE %1$s RENAME value TO was; UPDATE %1$s SET was = was + %2$d; ALTER TABLE %1$s RENAME was TO value; COMMIT""");

    private static final String UNSENT_UPDATE =
            "ALTER PUBLICATION pub DROP TABLE %1$s; UPDATE %1$s SET value = value + %2$d; ALTER PUBLICATION pub ADD TABLE %1$s";

    private static final String ROWS = "INSERT INTO %1$s VALUES (1, 0, 0, 'glad'), (2, 0, 0, 'glad')";

    final String table = "trap_" + name().toLowerCase(Locale.ROOT);
    private final Side side;
    private final String script;

    Trap(Side side, String script) {
        this.side = side;
        this.script = script;
    }

    static void createTables(Sides sides) {
        sides.both(Stream.of(values()).map(Trap::definition).collect(joining("; "))
                + """
                ; CREATE FUNCTION add_other() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.value = NEW.value + NEW.other; RETURN NEW; END';
                CREATE TRIGGER add_other BEFORE UPDATE ON %1$s FOR EACH ROW EXECUTE FUNCTION add_other();
                ALTER TABLE %1$s ENABLE REPLICA TRIGGER add_other""".formatted(REPLICA_TRIGGER.table));
    }

    private String definition() {
        String layout =
                this == DETACHED ? " PARTITION BY RANGE (id); CREATE TABLE %1$s_all PARTITION OF %1$s DEFAULT; " : "; ";
        return ("CREATE TYPE %1$s_mood AS ENUM ('glad'); CREATE TABLE %1$s (id int PRIMARY KEY, value int, other int, mood %1$s_mood)"
                        + layout + ROWS)
                .formatted(table);
    }

    void spring(Sides sides, boolean harmful) {
        String sql = script.formatted(table, harmful ? 1 : 0, harmful ? "sad" : "glad");
        if (this == INVISIBLE_COMMIT) {
            Holding.forMillis(Holding.commit(sides.side1(), sql), 100).join();
        } else {
            (side == Side.ONE ? sides.side1() : sides.side2()).execute(sql);
        }
    }

    /** Makes the sides equal again after a harmful trap. */
    void undo(Sides sides) {
        if (this == RENAMED_LABEL) {
            sides.side2().execute("ALTER TYPE %s_mood RENAME VALUE 'sad' TO 'glad'".formatted(table));
            return;
        }
        String reset = "BEGIN; DELETE FROM %1$s; " + ROWS + "; COMMIT";
        sides.side2().execute(reset.formatted(table));
        sides.side1().execute(reset.formatted(table));
    }
}
