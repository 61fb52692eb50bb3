package io.pgcmp.internal.recheck;

import static io.pgcmp.internal.recheck.InFlightRule.Verdict.AWAIT_APPLY;
import static io.pgcmp.internal.recheck.InFlightRule.Verdict.AWAIT_NEXT_ROUND;
import static io.pgcmp.internal.recheck.InFlightRule.Verdict.AWAIT_TRANSACTIONS;
import static io.pgcmp.internal.recheck.InFlightRule.Verdict.CLEARED;
import static io.pgcmp.internal.recheck.InFlightRule.Verdict.DRIFT;
import static io.pgcmp.internal.recheck.KeyRounds.row;
import static io.pgcmp.internal.recheck.KeyRounds.rule;
import static io.pgcmp.internal.recheck.KeyRounds.sample;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.concurrent.Stopwatch;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.text.TextTuple;
import io.pgcmp.model.Side;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

/** The timelines in {@link InFlightRule}, round by round. */
class InFlightRuleTest {
    private static final List<TextTuple> NONE = List.of();
    private static final List<TextTuple> OLD = List.of(row("old", 1, 0));
    private static final List<TextTuple> NEW = List.of(row("new", 2, 0));
    private static final List<TextTuple> TWINS = List.of(row("old", 1, 0), row("old", 2, 0));
    private static final TimedLsnSample BEHIND = sample(100, 90);
    private static final TimedLsnSample CAUGHT_UP = sample(100, 100);
    private static final TimedLsnSample COMMITTING = sample(100, 100, "T");

    private final KeyRounds unique = new KeyRounds(rule(true, false));
    private final KeyRounds keyless = new KeyRounds(rule(false, false));

    @Test
    void anUpdateInFlightIsCleared() {
        assertThat(unique.first(NEW, OLD)).isEqualTo(AWAIT_NEXT_ROUND);
        assertThat(unique.next(BEHIND, BEHIND, NEW, OLD)).isEqualTo(AWAIT_APPLY);
        assertThat(unique.next(BEHIND, CAUGHT_UP, NEW, NEW)).isEqualTo(CLEARED);
    }

    @Test
    void aDifferenceThatOutlastsItsLsnIsDrift() {
        unique.first(NEW, OLD);
        assertThat(unique.next(BEHIND, sample(500, -1), NEW, OLD)).isEqualTo(AWAIT_APPLY);
        assertThat(unique.next(sample(500, 90), sample(600, 100), NEW, OLD)).isEqualTo(DRIFT);
    }

    @Test
    void aRowThatIsWrittenAgainStartsOver() {
        unique.first(NEW, OLD);
        assertThat(unique.next(BEHIND, CAUGHT_UP, List.of(row("new", 3, 0)), OLD))
                .isEqualTo(AWAIT_NEXT_ROUND);
    }

    @Test
    void aRowThatComesAndGoesOnSide1IsNoExtraRow() {
        unique.first(NONE, OLD);
        assertThat(unique.next(BEHIND, CAUGHT_UP, NONE, List.of(row("old", 3, 0))))
                .isEqualTo(AWAIT_NEXT_ROUND);
    }

    @Test
    void aBusyRowIsClearedWhenSide2ShowsAnEarlierState() {
        unique.first(NEW, OLD);
        assertThat(unique.next(BEHIND, BEHIND, List.of(row("newer", 3, 0)), NEW))
                .isEqualTo(CLEARED);
    }

    @Test
    void aDeleteThatWaitsForAStandbyIsNoMissingRow() {
        List<TextTuple> deleted = List.of(row("old", 1, 7));
        unique.first(deleted, NONE);
        assertThat(unique.next(COMMITTING, COMMITTING, deleted, NONE)).isEqualTo(AWAIT_TRANSACTIONS);
        assertThat(unique.next(COMMITTING, CAUGHT_UP, NONE, NONE)).isEqualTo(CLEARED);
    }

    @Test
    void anInsertThatWaitsForAStandbyIsNoExtraRow() {
        unique.first(NONE, NEW);
        assertThat(unique.next(COMMITTING, COMMITTING, NONE, NEW)).isEqualTo(AWAIT_TRANSACTIONS);
        assertThat(unique.next(COMMITTING, sample(100, 100, "later"), NONE, NEW))
                .isEqualTo(DRIFT);
    }

    @Test
    void aRowThatSide1ShowsOnlyBetweenTwoRoundsIsNoExtraRow() {
        KeyRounds rounds = new KeyRounds(rule(true, true));
        rounds.first(NONE, NEW);
        assertThat(rounds.next(CAUGHT_UP, CAUGHT_UP, NONE, NEW)).isEqualTo(AWAIT_NEXT_ROUND);
        assertThat(rounds.next(sample(200, 100), sample(200, 100), NONE, NEW)).isEqualTo(AWAIT_APPLY);
        assertThat(rounds.next(sample(200, 100), sample(200, 200), NONE, NONE)).isEqualTo(CLEARED);
    }

    @Test
    void aTransactionThatHasNotTouchedTheRowDelaysNothing() {
        unique.first(OLD, NONE);
        assertThat(unique.next(COMMITTING, COMMITTING, OLD, NONE)).isEqualTo(DRIFT);
    }

    @Test
    void aNewXmaxCountsAsAChangeOnlyForAMissingRow() {
        List<TextTuple> locked = List.of(row("old", 1, 7));
        unique.first(OLD, NONE);
        assertThat(unique.next(BEHIND, CAUGHT_UP, locked, NONE)).isEqualTo(AWAIT_NEXT_ROUND);

        KeyObservation later = KeyRounds.observe(locked, NONE);
        assertThat(rule(true, false).hasChanged(Side.ONE, KeyRounds.observe(OLD, NONE), later))
                .isTrue();
        assertThat(rule(true, false).hasChanged(Side.ONE, KeyRounds.observe(OLD, NEW), later))
                .isFalse();
    }

    @Test
    void aTwinThatIsInsertedBetweenTheTwoReadsHidesNoSurplusCopy() {
        List<TextTuple> three = List.of(row("old", 1, 0), row("old", 2, 0), row("old", 3, 0));
        assertThat(keyless.first(TWINS, TWINS)).isEqualTo(AWAIT_NEXT_ROUND);
        assertThat(keyless.next(BEHIND, BEHIND, TWINS, TWINS)).isEqualTo(AWAIT_APPLY);
        assertThat(keyless.next(BEHIND, CAUGHT_UP, TWINS, three)).isEqualTo(AWAIT_NEXT_ROUND);
        assertThat(keyless.next(CAUGHT_UP, CAUGHT_UP, TWINS, three)).isEqualTo(DRIFT);
    }

    @Test
    void twinsAreCountedOnceSide2HasCaughtUp() {
        keyless.first(TWINS, OLD);
        assertThat(keyless.next(BEHIND, CAUGHT_UP, TWINS, TWINS)).isEqualTo(AWAIT_NEXT_ROUND);
        assertThat(keyless.next(COMMITTING, COMMITTING, TWINS, TWINS)).isEqualTo(CLEARED);
    }

    @Test
    void aTwinThatComesAndGoesHidesNoLostCopy() {
        keyless.first(TWINS, OLD);
        assertThat(keyless.next(CAUGHT_UP, CAUGHT_UP, TWINS, List.of(row("old", 1, 0), row("old", 3, 0))))
                .isEqualTo(AWAIT_NEXT_ROUND);
        assertThat(keyless.next(BEHIND, CAUGHT_UP, TWINS, OLD)).isEqualTo(AWAIT_NEXT_ROUND);
        assertThat(keyless.next(CAUGHT_UP, CAUGHT_UP, TWINS, OLD)).isEqualTo(DRIFT);
    }

    @Test
    void aTwinThatWaitsForAStandbyHidesNoLostCopy() {
        KeyRounds rounds = new KeyRounds(rule(false, true));
        rounds.first(OLD, NONE);
        assertThat(rounds.next(CAUGHT_UP, CAUGHT_UP, OLD, OLD)).isEqualTo(AWAIT_NEXT_ROUND);
        assertThat(rounds.next(COMMITTING, COMMITTING, OLD, OLD)).isEqualTo(AWAIT_TRANSACTIONS);
        assertThat(rounds.next(COMMITTING, CAUGHT_UP, TWINS, OLD)).isEqualTo(AWAIT_NEXT_ROUND);
        assertThat(rounds.next(CAUGHT_UP, CAUGHT_UP, TWINS, OLD)).isEqualTo(DRIFT);
    }

    @Test
    void withoutRowVersionsABusyServerTakesManyRounds() {
        KeyRounds rounds =
                new KeyRounds(new InFlightRule(ReplicationMode.SUBSCRIPTION, true, false, false, false, Duration.ZERO));
        List<TextTuple> row = List.of(TextTuple.of(Arrays.asList("value", null, null)));
        rounds.first(row, NONE);
        for (int round = 1; round <= InFlightRule.MIN_ROUNDS_WITHOUT_VERSIONS; round++) {
            assertThat(rounds.next(sample(round, round), sample(round + 1, round), row, NONE))
                    .isEqualTo(round < InFlightRule.MIN_ROUNDS_WITHOUT_VERSIONS ? AWAIT_NEXT_ROUND : DRIFT);
        }
    }

    @Test
    void withoutRowVersionsEqualCountsTakeSeveralRounds() {
        KeyRounds rounds = new KeyRounds(
                new InFlightRule(ReplicationMode.SUBSCRIPTION, false, false, false, false, Duration.ZERO));
        List<TextTuple> row = List.of(TextTuple.of(Arrays.asList("value", null, null)));
        rounds.first(row, row);
        for (int round = 1; round <= InFlightRule.MIN_ROUNDS_TO_COUNT; round++) {
            assertThat(rounds.next(sample(round, round), sample(round + 1, round), row, row))
                    .isEqualTo(round < InFlightRule.MIN_ROUNDS_TO_COUNT ? AWAIT_NEXT_ROUND : CLEARED);
        }
    }

    @Test
    void byTimeADifferenceMustLastTheWholeSettleTime() {
        KeyRounds rounds = new KeyRounds(
                new InFlightRule(ReplicationMode.BY_TIME, true, false, true, false, Duration.ofNanos(60)));
        LongFunction<TimedLsnSample> at =
                nanos -> new TimedLsnSample(sample(-1, Long.MAX_VALUE).lsns(), new Stopwatch(nanos));
        rounds.first(NEW, OLD);
        assertThat(rounds.next(at.apply(0), at.apply(59), NEW, OLD)).isEqualTo(AWAIT_APPLY);
        assertThat(rounds.next(at.apply(59), at.apply(60), NEW, OLD)).isEqualTo(DRIFT);
    }

    @Test
    void withoutReplicationOneReadDecides() {
        InFlightRule rule = new InFlightRule(ReplicationMode.NONE, false, false, true, false, Duration.ZERO);
        assertThat(new KeyRounds(rule).first(TWINS, OLD)).isEqualTo(DRIFT);
        assertThat(new KeyRounds(rule).first(TWINS, TWINS)).isEqualTo(CLEARED);
    }
}
