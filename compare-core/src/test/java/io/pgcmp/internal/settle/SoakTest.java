package io.pgcmp.internal.settle;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.testdata.Database;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Under writes of every kind, and replication that stumbles, exactly the planted drift is found. */
class SoakTest {
    private static final int RUNS = Integer.getInteger("soak.runs", 12);
    private static final long SEED = Long.getLong("soak.seed", 1);

    @Test
    void findsExactlyThePlantedDrift() {
        Random random = new Random(SEED);
        // No standby has this name, so a commit that asks for one waits until it is cancelled.
        try (Server publisher = Server.start("synchronous_standby_names=absent", "synchronous_commit=local");
                Sides sides = Sides.create(publisher, Server.shared(2))) {
            subscribe(sides, "");
            try (WriteLoad load = WriteLoad.start(sides.side1(), SEED)) {
                for (int run = 0; run < RUNS; run++) {
                    List<String> planted = plant(sides.side2(), random);
                    CompletableFuture<Void> trouble = trouble(sides, run, 100 + random.nextInt(500));
                    Comparing.Outcome outcome =
                            Comparing.compare(sides, "--all", "--method", random.nextBoolean() ? "digest" : "blocks");
                    trouble.join();
                    assertThat(outcome.errors()).isEmpty();
                    assertThat(outcome.differences())
                            .as("run %d of seed %d: %s", run, SEED, outcome.notes())
                            .containsExactlyInAnyOrderElementsOf(planted);
                    restore(sides.side2());
                }
                assertThat(load.writes()).isGreaterThan(RUNS);
            }
        }
    }

    @Test
    @Tag("versions")
    void rowsThatMoveInAndOutOfARowFilterAreNoDrift() {
        try (Sides sides = Sides.create()) {
            subscribe(sides, sides.side1().server().majorVersion() >= 15 ? "WHERE (id % 2 = 0)" : "");
            sides.side2().execute("DELETE FROM keyed WHERE id = 200");
            try (WriteLoad load = WriteLoad.start(sides.side1(), SEED)) {
                for (int run = 0; run < Math.max(3, RUNS / 10); run++) {
                    assertThat(Comparing.compare(sides, "--subscription", "sub").differences())
                            .containsExactly("public.keyed missing [200] [0, row 200] null");
                }
                assertThat(load.writes()).isPositive();
            }
        }
    }

    private static void subscribe(Sides sides, String filter) {
        WriteLoad.createTables(sides);
        sides.side1().execute("CREATE PUBLICATION pub FOR TABLE keyed %1$s, keyless %1$s".formatted(filter));
        sides.subscribe("pub");
    }

    private static CompletableFuture<Void> trouble(Sides sides, int run, int millis) {
        String table = WriteLoad.TABLES.get(run / 4 % 2);
        return switch (run % 4) {
            case 1 -> Holding.forMillis(Holding.lock(sides.side2(), table, "SHARE"), millis);
            case 2 -> Holding.forMillis(Holding.commit(sides.side1(), """
                        INSERT INTO %1$s VALUES (-2 * %2$d, 0, 'waits'), (-2 * %2$d - 1, 0, 'waits');
                        UPDATE %1$s SET value = value + 1 WHERE id < -2 AND id %% 2 = 0;
                        DELETE FROM %1$s WHERE id < 0 AND id > -2 * %2$d + 1 AND id %% 2 <> 0
                        """.formatted(table, run)), millis);
            default -> CompletableFuture.completedFuture(null);
        };
    }

    private static List<String> plant(Database side2, Random random) {
        int[] ids = random.ints(WriteLoad.FIRST_QUIET, WriteLoad.LAST_QUIET + 1)
                .distinct()
                .limit(random.nextInt(7))
                .toArray();
        List<String> planted = new ArrayList<>();
        List<String> script = new ArrayList<>(List.of("SELECT"));
        IntStream.of(ids).forEach(id -> {
            String row = "[%d, 0, row %d]".formatted(id, id);
            String other = "[%d, 1, row %d]".formatted(id, id);
            switch (random.nextInt(3)) {
                case 0 -> {
                    script.add(onBoth("DELETE FROM %s WHERE id = " + id));
                    planted.add("public.keyed missing [%1$d] [0, row %1$d] null".formatted(id));
                    planted.add("public.keyless missing %s %s null".formatted(row, row));
                }
                case 1 -> {
                    script.add(onBoth("UPDATE %s SET value = 1 WHERE id = " + id));
                    planted.add("public.keyed changed [%1$d] [0, row %1$d] [1, row %1$d]".formatted(id));
                    planted.add("public.keyless missing %s %s null".formatted(row, row));
                    planted.add("public.keyless extra %s null %s".formatted(other, other));
                }
                default -> {
                    script.add("INSERT INTO keyed VALUES (%d, 0, 'own')".formatted(1000 + id));
                    script.add("INSERT INTO keyless SELECT * FROM keyless WHERE id = " + id);
                    planted.add("public.keyed extra [%1$d] null [0, own]".formatted(1000 + id));
                    planted.add("public.keyless extra %s null %s".formatted(row, row));
                }
            }
        });
        side2.execute(String.join("; ", script));
        return planted;
    }

    private static void restore(Database side2) {
        side2.execute(onBoth("DELETE FROM %1$s WHERE id >= " + WriteLoad.FIRST_QUIET
                + "; INSERT INTO %1$s SELECT i, 0, 'row ' || i FROM generate_series(" + WriteLoad.FIRST_QUIET + ", "
                + WriteLoad.LAST_QUIET + ") i"));
    }

    private static String onBoth(String statement) {
        return statement.formatted("keyed") + "; " + statement.formatted("keyless");
    }
}
