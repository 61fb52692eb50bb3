package io.pgcmp.internal.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgcmp.Pgcmp;
import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.TableReader;
import io.pgcmp.internal.libpq.Dsn;
import io.pgcmp.internal.plan.RowHashes;
import io.pgcmp.internal.sql.Session;
import io.pgcmp.internal.sql.SessionSettings;
import io.pgcmp.internal.text.Sql;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Side;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Undone;
import io.pgcmp.repair.Written;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The journal, and what undo does when it or the table is not as the repair left it. */
class UndoTest extends WithSides {
    private List<String> before;
    private Path journal;

    @BeforeEach
    void repairInThreeBatches() {
        before = pair.given(TABLE, DRIFT).side2();
        journal = pair.apply("--rows", "1").file();
    }

    @Test
    void aJournalIsPrivateAndNeverOverwritten() throws IOException {
        byte[] bytes = Files.readAllBytes(journal);
        Request again = pair.request().with(RepairOptions.APPLY).with(RepairOptions.JOURNAL, journal.toString());
        assertThatThrownBy(() -> pair.run(again)).hasMessageContaining("already exists");
        assertThatThrownBy(() -> pair.run(again.with(Options.SUMMARY, journal.toString())))
                .isInstanceOf(PgcmpException.class);
        assertThat(journal).hasBinaryContent(bytes);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(journal)))
                .isEqualTo("rw-------");
    }

    @Test
    void withoutApplyNothingIsWritten() {
        Undone undone = Pgcmp.undo(
                journal, Request.EMPTY.with(Options.DSN2, sides.side2().dsn()), Listener.NONE);
        assertThat(undone.written()).isEqualTo(Map.of("public.t", new Written(1, 1, 1)));
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
    }

    @Test
    void rowsChangedSinceAreListedAndLeftAlone() {
        sides.side2().execute("UPDATE t SET v = 'newer' WHERE id = 1; INSERT INTO t VALUES (99, 'newer')");
        assertThat(pair.undo(journal)).isEqualTo(new Undone(Map.of("public.t", new Written(0, 0, 1)), 2));
        assertThat(pair.notices.toString()).contains("public.t (1): it has changed", "public.t (99): it has changed");
        assertThat(pair.side2()).contains("t (1,newer)", "t (99,newer)");
    }

    /** With other digests, undo would take every row of an older journal for changed. */
    @Test
    void theDigestsOfThisVersionStayAsTheyAre() {
        sides.side2().execute("""
                CREATE TABLE every AS SELECT 1::int2 a, 2::int4 b, 3::int8 c, true d, '\\x04'::bytea e, date '2005-05-05' f,
                  6.5::float4 g, 7.5::float8 h, time '08:08' i, timestamp '2009-09-09' j, timestamptz '2010-10-10 00:00Z' k,
                  md5('l')::uuid l, 1.30 m, 'n'::char(2) n, ARRAY[15] o, '{"p": 16}'::jsonb p, NULL::text q""");
        try (Session session = new Session(Dsn.parse(sides.side2().dsn(), Side.TWO), Side.TWO)) {
            session.begin(SessionSettings.plain(Duration.ofSeconds(30)), "");
            Collection<Relation> every = Relation.read(session, Set.of("every")).values();
            List<Column> columns =
                    TableReader.read(session, every).values().iterator().next().columns();
            assertThat(session.one("SELECT " + RowHashes.within(42, columns, Sql::name)
                                    + " AS digest FROM public.every")
                            .number("digest"))
                    .isEqualTo(8849774346760119310L);
        }
    }

    @Test
    void anotherServerIsRefused() {
        assertThatThrownBy(() -> pair.undo(journal, sides.side1().dsn())).hasMessageContaining("another server");
    }

    @Test
    void aColumnAddedSinceDoesNoHarmButOneRetypedIsRefused() {
        sides.side2().execute("ALTER TABLE t ALTER v TYPE varchar(9)");
        assertThatThrownBy(() -> pair.undo(journal)).hasMessageContaining("was altered");
        sides.side2().execute("ALTER TABLE t ALTER v TYPE text, ADD more int DEFAULT 4");
        assertThat(pair.undo(journal).leftAlone()).isZero();
        assertThat(pair.side2()).contains("t (1,drift,4)", "t (99,extra,4)");
    }

    @Test
    void aTornLastRecordIsSkipped() throws IOException {
        String unused = sides.side2().value("SELECT txid_current() + 1000000");
        Files.writeString(journal, "00000000 {\"transaction\":" + unused + ",\"ta", StandardOpenOption.APPEND);
        assertThat(pair.undo(journal).leftAlone()).isZero();
        assertThat(pair.notices.toString()).contains("cut off");
        assertThat(pair.side2()).isEqualTo(before);
    }

    @Test
    void aCopyWithOtherLineEndsReadsTheSame() throws IOException {
        Files.writeString(journal, "\uFEFF" + Files.readString(journal).replace("\n", " \r\n") + "\r\n");
        pair.undo(journal);
        assertThat(pair.side2()).isEqualTo(before);
    }

    /** The row comes to hold what the batch would have written, so only the transaction's fate tells them apart. */
    @Test
    void aBatchThatNeverCommittedIsNotUndone() {
        sides.side2().execute("""
                UPDATE t SET v = 'drift' WHERE id = 1;
                CREATE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''not now''; END';
                CREATE CONSTRAINT TRIGGER no AFTER UPDATE ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION no();
                ALTER TABLE t ENABLE ALWAYS TRIGGER no""");
        Repairing.Done failed = pair.apply();
        assertThat(failed.file()).content().contains("drift");
        sides.side2().execute("DROP TRIGGER no ON t; UPDATE t SET v = 'v1' WHERE id = 1");
        assertThat(pair.undo(failed.file())).isEqualTo(new Undone(Map.of(), 0));
    }

    @Test
    void anyDamageIsRefusedBeforeARowIsWritten() throws IOException {
        byte[] whole = Files.readAllBytes(journal);
        Random random = new Random(6);
        for (int i = 0; i < 300; i++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(whole.length - 2)] ^= (byte) (1 + random.nextInt(255));
            Files.write(journal, damaged);
            assertThatThrownBy(() -> pair.undo(journal))
                    .hasMessageMatching(".*(is damaged in line \\d|is not a pgcmp journal)");
        }
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
    }

    @Test
    void anIncompleteCopyIsRefused() throws IOException {
        String whole = Files.readString(journal);
        Files.writeString(journal, whole.substring(0, whole.length() - 20));
        assertThatThrownBy(() -> pair.undo(journal)).hasMessageContaining("is incomplete");
        assertThat(pair.side2()).isEqualTo(Repairing.contents(sides.side1()));
    }

    @Test
    void rowsThatATriggerWouldAlterAreListed() {
        sides.side2().execute("""
                CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.v = ''stamp''; RETURN NEW; END';
                CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION stamp();
                ALTER TABLE t ENABLE ALWAYS TRIGGER stamp""");
        assertThat(pair.undo(journal)).isEqualTo(new Undone(Map.of("public.t", new Written(0, 0, 1)), 2));
        assertThat(pair.side2().toString()).doesNotContain("stamp");
    }
}
