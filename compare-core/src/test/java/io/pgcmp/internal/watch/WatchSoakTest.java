package io.pgcmp.internal.watch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.Pgcmp;
import io.pgcmp.internal.settle.WriteLoad;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import io.pgcmp.testdata.Unchecked;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Cut-overs with one watcher, under the writes of the live-replication soak and every {@link Trap}, each at a random
 * moment or just as the writes stop. The tables that differ are exactly those in which all rows, read at rest, do.
 */
class WatchSoakTest {
    private static final int RUNS = Integer.getInteger("watch.runs", 3);
    private static final long SEED = Long.getLong("watch.seed", 1);

    private static final List<String> TABLES = Stream.concat(
                    WriteLoad.TABLES.stream(), Stream.of(Trap.values()).map(trap -> trap.table))
            .toList();

    @Test
    void aCutOverIsAGoExactlyWhenTheSidesAreEqual(@TempDir Path state) {
        Random random = new Random(SEED);
        // No standby has this name, so a commit that asks for one waits until it is cancelled.
        try (Server publisher = Server.start("synchronous_standby_names=absent", "synchronous_commit=local");
                Sides sides = Sides.create(publisher, Server.shared(2))) {
            WriteLoad.createTables(sides);
            sides.side2()
                    .execute(
                            "INSERT INTO keyed SELECT i, 0, 'row ' || i FROM generate_series(0, %d) i; INSERT INTO keyless TABLE keyed"
                                    .formatted(WriteLoad.LAST_QUIET));
            Trap.createTables(sides);
            sides.side1().execute("CREATE PUBLICATION pub FOR TABLE " + String.join(", ", TABLES));
            sides.subscribeWith("copy_data = false", "pub");
            Request request = Comparing.request(sides, "--subscription", "sub");
            Request cutover = request.with(Options.STATE, state.toString())
                    .with(Options.IGNORE, "role,membership")
                    .with(Options.OUT, "-");
            long proven = 0;
            try (Watching watching = new Watching(request, state)) {
                for (int run = 0; run < RUNS; run++) {
                    watching.awaitProven();
                    int share = run % 3 == 1 ? 0 : 2 + random.nextInt(Trap.values().length);
                    List<Trap> harmful = Stream.of(Trap.values())
                            .filter(trap -> share > 0 && random.nextInt(share) == 0)
                            .toList();
                    write(sides, new ProofFiles(state), harmful, random);

                    Result result = Pgcmp.cutover(cutover, Listener.NONE, OutputStream.nullOutputStream());
                    Comparing.Outcome verdict = Comparing.outcome(result);
                    Set<String> differing = differing(sides);
                    assertThat(differing).hasSameSizeAs(harmful);
                    assertThat(verdict.status())
                            .as(
                                    "run %d of seed %d: %s %s",
                                    run,
                                    SEED,
                                    result.findings().stream()
                                            .filter(each -> each.status() != Status.MATCH)
                                            .toList(),
                                    verdict.differences())
                            .isEqualTo(differing.isEmpty() ? Status.MATCH : Status.DIFFERENT);
                    // A definition that differs ends a cut-over before it reads rows.
                    Comparing.Outcome rows =
                            verdict.tables().isEmpty() ? watching.prove().rows() : verdict;
                    assertThat(reported(rows))
                            .as("run %d of seed %d", run, SEED)
                            .isEqualTo(differing);
                    proven += rows.notes().stream()
                            .filter(note -> note.startsWith("proven by the watcher"))
                            .count();

                    harmful.forEach(trap -> trap.undo(sides));
                    sides.awaitApplied();
                }
            }
            assertThat(proven).as("tables that were not read again").isGreaterThan(RUNS);
        }
    }

    /** Questions that nobody waits for make generations begin between the traps, as a longer run's clock would. */
    private static void write(Sides sides, ProofFiles files, List<Trap> harmful, Random random) {
        List<Trap> traps = new ArrayList<>(List.of(Trap.values()));
        Collections.shuffle(traps, random);
        Trap last = traps.remove(0);
        int gapAt = random.nextInt(8 * traps.size());
        try (WriteLoad unused = WriteLoad.start(sides.side1(), random.nextLong())) {
            for (Trap trap : traps) {
                if (traps.indexOf(trap) == gapAt) {
                    Slots.cut(random.nextBoolean() ? sides.side1() : sides.side2());
                }
                if (random.nextInt(4) == 0) {
                    Unchecked.run(() -> files.ask(ProofFiles.ProofQuestion.fresh(false)));
                }
                LockSupport.parkNanos(random.nextInt(10_000_000));
                trap.spring(sides, harmful.contains(trap));
            }
        }
        last.spring(sides, harmful.contains(last));
    }

    /** A partition is published, and so compared, under its own name. */
    private static Set<String> reported(Comparing.Outcome rows) {
        assertThat(rows.errors()).isEmpty();
        assertThat(rows.counts().unsettled()).isZero();
        return rows.tables().stream()
                .filter(table -> table.status() != Status.MATCH)
                .map(table -> table.table().replaceFirst("_all$", ""))
                .collect(toSet());
    }

    private static Set<String> differing(Sides sides) {
        String sql = TABLES.stream()
                .map(table ->
                        "SELECT 'public.%1$s', string_agg(t::text, ' ' ORDER BY t::text) FROM %1$s t".formatted(table))
                .collect(joining(" UNION ALL "));
        List<List<@Nullable String>> rows2 = sides.side2().rows(sql);
        return sides.side1().rows(sql).stream()
                .filter(table -> !rows2.contains(table))
                .map(table -> requireNonNull(table.get(0)))
                .collect(toSet());
    }
}
