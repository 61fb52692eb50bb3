package io.pgcmp.internal.settle.chain;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.recheck.InFlightRule;
import io.pgcmp.internal.recheck.TimedLsnSample;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.replication.ReplicationMode;
import io.pgcmp.internal.text.TextTuple;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UpdateChainTest {
    private static final TextTuple SEVEN = TextTuple.of(List.of("7"));
    private static final TextTuple EIGHT = TextTuple.of(List.of("8"));
    private static final TimedLsnSample APPLIED =
            TimedLsnSample.now(new LsnSample(0, 0, 0, List.of(), List.of(), List.of(), null));
    private static final InFlightRule RULE =
            new InFlightRule(ReplicationMode.SUBSCRIPTION, false, false, true, false, Duration.ofMinutes(1));

    @Test
    void rowsWithoutAKeyMustBeShownInTheSameRound() {
        List<UpdateChain> chains = List.of(chain(SEVEN, false), chain(EIGHT, false));

        assertThat(arrivals(chains, 1, 0)).containsExactly(true, false);
        assertThat(arrivals(chains, 0, 1)).containsExactly(false, true);
        assertThat(arrivals(chains, 1, 1)).containsExactly(true, true);
    }

    @Test
    void rowsThatKeepTheirUniqueKeysMayBeShownOneAfterTheOther() {
        List<UpdateChain> chains = List.of(chain(SEVEN, true), chain(EIGHT, true));

        assertThat(arrivals(chains, 1, 0)).containsExactly(true, false);
        assertThat(arrivals(chains, 0, 1)).containsExactly(true, true);
    }

    @Test
    void anEarlierVersionIsAnotherRowOnceTheOtherSideHasCaughtUp() {
        UpdateChain chain = chain(SEVEN, false);
        update(chain, "(0,2)", EIGHT);
        chain.addSamples(RULE, APPLIED, APPLIED);

        assertThat(arrivals(List.of(chain), 1, 0)).containsExactly(false);
        assertThat(arrivals(List.of(chain), 0, 1)).containsExactly(true);
    }

    /** Otherwise no round would find all the rows of a busy table, of which some have always just changed. */
    @Test
    void aRowWaitsForTheOtherSideOnlyUntilItHasArrivedOnce() {
        UpdateChain chain = new UpdateChain("t", "(0,1)", APPLIED, 1, true);
        update(chain, "(0,1)", SEVEN);
        assertThat(arrivals(List.of(chain), 1, 0)).containsExactly(false);
        chain.addSamples(RULE, APPLIED, APPLIED);
        assertThat(arrivals(List.of(chain), 1, 0)).containsExactly(true);

        update(chain, "(0,2)", EIGHT);
        assertThat(arrivals(List.of(chain), 1, 0)).containsExactly(true);
    }

    @Test
    void aTwinInFlightDoesNotUndoAnArrival() {
        UpdateChain chain = chain(SEVEN, false);
        assertThat(arrivals(List.of(chain), 1, 0)).containsExactly(true);

        chain.addVersion(SEVEN, new UpdateChain.SeenVersion(SEVEN, 2, "", false), false, 3);
        assertThat(arrivals(List.of(chain), 1, 0)).containsExactly(true);
    }

    private static void update(UpdateChain chain, String tid, TextTuple row) {
        chain.moveTo(tid);
        chain.addVersion(row, new UpdateChain.SeenVersion(row, 1, "", true), false, 3);
    }

    private static UpdateChain chain(TextTuple row, boolean uniqueKey) {
        UpdateChain chain = new UpdateChain("t", "(0,1)", APPLIED, 1, false);
        chain.addVersion(row, new UpdateChain.SeenVersion(row, 1, "", true), uniqueKey, 3);
        return chain;
    }

    private static List<Boolean> arrivals(List<UpdateChain> chains, long sevens, long eights) {
        Map<TextTuple, Long> claimed = new HashMap<>();
        chains.forEach(chain -> chain.claim(Map.of(SEVEN, sevens, EIGHT, eights), claimed, true));
        return chains.stream().map(UpdateChain::hasArrived).toList();
    }
}
