package io.pgcmp.internal.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Comparing.Outcome;
import io.pgcmp.Pgcmp;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Repaired;
import io.pgcmp.repair.Undone;
import io.pgcmp.repair.Written;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** A pair of databases and a directory for journals and scripts, with the calls that the tests make on them. */
final class Repairing implements AutoCloseable {
    /** What a repair wrote, and what remains. */
    record Done(Written written, Outcome remaining, Path file) {}

    final Sides sides;
    final Path directory;
    final List<String> notices = Collections.synchronizedList(new ArrayList<>());
    final Listener listener = new Listener() {
        @Override
        public void notice(String message) {
            notices.add(message);
        }
    };
    private int files;

    Repairing(Sides sides, Path directory) {
        this.sides = sides;
        this.directory = directory;
    }

    /** Runs SQL on both sides, then on side 2 alone. */
    Repairing given(String both, String side2) {
        sides.both(both);
        sides.side2().execute(side2);
        return this;
    }

    /** Selects every table, with {@code --delete}. */
    Request request(String... arguments) {
        Request request = Comparing.request(sides, arguments).with(RepairOptions.DELETE);
        return request.has(Options.TABLE) ? request : request.with(Options.ALL);
    }

    synchronized Path newFile() {
        return directory.resolve(sides.side2().name() + "-" + files++);
    }

    Done apply(String... arguments) {
        return apply(request(arguments));
    }

    Done apply(Request request) {
        return run(request.with(RepairOptions.APPLY)
                .with(RepairOptions.JOURNAL, newFile().toString()));
    }

    Done script(Request request) {
        return run(request.with(Options.OUT, newFile().toString()));
    }

    Done run(Request request) {
        Repaired repaired = Pgcmp.repair(request, listener, OutputStream.nullOutputStream());
        return new Done(total(repaired.written()), Comparing.outcome(repaired.remaining()), repaired.file());
    }

    static Written total(Map<String, Written> tables) {
        return tables.values().stream().reduce(Written.NONE, Written::plus);
    }

    Undone undo(Path journal) {
        return undo(journal, sides.side2().dsn());
    }

    Undone undo(Path journal, String dsn) {
        return Pgcmp.undo(journal, Request.EMPTY.with(Options.DSN2, dsn).with(RepairOptions.APPLY), listener);
    }

    /** Returns what psql printed, and its exit code if that is not 0. */
    static String psql(Database database, Path script) {
        try {
            Process psql = new ProcessBuilder("psql", "-X", "-At", "-d", database.dsn(), "-f", script.toString())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(psql.getInputStream().readAllBytes(), UTF_8);
            return output + (psql.waitFor() == 0 ? "" : "exit " + psql.exitValue());
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Every row of every table and partition, as bytes, since they may be in no encoding. */
    static List<String> contents(Database database) {
        List<String> rows = new ArrayList<>();
        for (List<String> table :
                database.rows("SELECT oid::regclass FROM pg_class WHERE relkind = 'r' AND oid >= 16384")) {
            database.rows("SELECT encode(convert_to(ROW(r.*)::text, 'SQL_ASCII'), 'escape') FROM ONLY " + table.get(0)
                            + " r")
                    .forEach(row -> rows.add(table.get(0) + " " + row.get(0)));
        }
        Collections.sort(rows);
        return rows;
    }

    List<String> side2() {
        return contents(sides.side2());
    }

    /**
     * Repairs, undoes twice, and runs the script twice. Both ways must leave the same rows, and undo the former ones.
     */
    Done roundTrip(Request request) {
        List<String> side1 = contents(sides.side1());
        List<String> before = side2();
        Done script = script(request);
        assertThat(side2()).as("after writing the script").isEqualTo(before);
        Done applied = apply(request);
        assertThat(applied.remaining().errors()).isEmpty();
        assertThat(applied.written().total()).isPositive();
        assertThat(script.written()).isEqualTo(applied.written());
        List<String> after = side2();
        assertThat(Comparing.compare(request).differences())
                .containsExactlyInAnyOrderElementsOf(applied.remaining().differences());
        Undone undone = undo(applied.file());
        assertThat(undone.leftAlone()).as("%s", notices).isZero();
        assertThat(side2()).as("after undo").isEqualTo(before);
        assertThat(undo(applied.file())).isEqualTo(new Undone(Map.of(), 0));
        for (int run = 1; run <= 2; run++) {
            assertThat(psql(sides.side2(), script.file())).doesNotContain("exit ");
            assertThat(side2()).as("after run %d of the script", run).isEqualTo(after);
        }
        assertThat(contents(sides.side1())).isEqualTo(side1);
        return applied;
    }

    void mends(String... arguments) {
        Outcome remaining = roundTrip(request(arguments)).remaining();
        assertThat(remaining.status()).as("%s", remaining).isEqualTo(Status.MATCH);
    }

    @Override
    public void close() {
        sides.close();
    }
}
