package io.pgcmp.internal.recheck;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.recheck.InFlightRule.Verdict;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settles one key of a simulated replica, while commits and applies fall at random between any two reads. */
class LaggingReplicaModelTest {
    private static final int BUSY_ROUNDS = 30;

    /** The rows of one key. A row is the number of the commit that wrote it, and so is an LSN. */
    private static final class Replica {
        final Random random;
        final InFlightRule rule;
        final List<List<Integer>> commits = new ArrayList<>();
        int visible;
        int applied;
        boolean busy = true;

        Replica(int seed, InFlightRule rule) {
            random = new Random(seed);
            this.rule = rule;
            commits.add(rule.uniqueKey() ? List.of(0) : List.of(-1, 0));
        }

        int written() {
            return commits.size() - 1;
        }

        void letTimePass() {
            for (int events = random.nextInt(4); events > 0; events--) {
                switch (random.nextInt(3)) {
                    case 0 -> commit();
                    case 1 -> visible = written();
                    default -> applied = Math.min(applied + 1, written());
                }
            }
        }

        /** Side 1 keeps at least two twins, so that a copy which side 2 has lost stays lost. */
        void commit() {
            if (busy && visible == written()) {
                List<Integer> rows = new ArrayList<>(commits.get(visible));
                boolean deletes = rows.size() > (rule.uniqueKey() ? 0 : 2) && random.nextBoolean();
                if (deletes || (rule.uniqueKey() && !rows.isEmpty())) {
                    rows.remove(random.nextInt(rows.size()));
                }
                if (!deletes) {
                    rows.add(commits.size());
                }
                commits.add(rows);
                visible = rule.synchronousStandby() ? visible : written();
            }
        }

        List<TextTuple> read(Side side, int drift) {
            letTimePass();
            List<Integer> rows = new ArrayList<>(commits.get(side == Side.ONE ? visible : applied));
            if (drift < 0) {
                rows.remove(0);
            } else if (drift > 0) {
                rows.add(-2);
            }
            return rows.stream()
                    .map(xmin -> KeyRounds.row(
                            rule.uniqueKey() ? "v" + xmin % 5 : "twin",
                            xmin,
                            side == Side.ONE && !commits.get(written()).contains(xmin) ? written() : 0))
                    .toList();
        }

        TimedLsnSample sample() {
            letTimePass();
            return visible == written()
                    ? KeyRounds.sample(written(), applied)
                    : KeyRounds.sample(written(), applied, "T" + written());
        }
    }

    @ParameterizedTest(name = "unique key {0}, synchronous standby {1}, surplus copies {2}")
    @CsvSource({
        "true,false,0", "true,true,0", "false,false,0", "false,true,0",
        "false,false,-1", "false,true,-1", "false,false,1", "false,true,1"
    })
    void theFirstVerdictIsRight(boolean uniqueKey, boolean synchronousStandby, int drift) {
        for (int seed = 0; seed < Integer.getInteger("model.seeds", 2000); seed++) {
            assertThat(settle(new Replica(seed, KeyRounds.rule(uniqueKey, synchronousStandby)), drift))
                    .as("seed %d", seed)
                    .isEqualTo(drift == 0 ? Verdict.CLEARED : Verdict.DRIFT);
        }
    }

    private static Verdict settle(Replica replica, int drift) {
        KeyRounds rounds = new KeyRounds(replica.rule);
        for (int commits = replica.random.nextInt(5); commits > 0; commits--) {
            replica.commit();
        }
        List<TextTuple> side2 = replica.read(Side.TWO, drift);
        Verdict verdict = rounds.first(replica.read(Side.ONE, 0), side2);
        for (int round = 1;
                round < 10 * BUSY_ROUNDS && verdict != Verdict.CLEARED && verdict != Verdict.DRIFT;
                round++) {
            replica.busy = round < BUSY_ROUNDS;
            TimedLsnSample afterPrevious = replica.sample();
            TimedLsnSample latest = replica.sample();
            side2 = replica.read(Side.TWO, drift);
            verdict = rounds.next(afterPrevious, latest, replica.read(Side.ONE, 0), side2);
        }
        return verdict;
    }
}
