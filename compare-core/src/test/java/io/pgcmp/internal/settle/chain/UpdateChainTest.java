package io.pgcmp.internal.settle.chain;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.internal.recheck.TimedLsnSample;
import io.pgcmp.internal.replication.LsnSample;
import io.pgcmp.internal.text.TextTuple;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UpdateChainTest {
    private static final TextTuple SEVEN = TextTuple.of(List.of("7"));
    private static final TextTuple EIGHT = TextTuple.of(List.of("8"));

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

    private static UpdateChain chain(TextTuple row, boolean uniqueKey) {
        TimedLsnSample start = TimedLsnSample.now(new LsnSample(0, 0, 0, List.of(), List.of(), List.of(), null));
        UpdateChain chain = new UpdateChain("t", "(0,1)", start, 1, false);
        chain.addVersion(row, new UpdateChain.SeenVersion(row, 1, "", true), uniqueKey, 3);
        return chain;
    }

    private static List<Boolean> arrivals(List<UpdateChain> chains, long sevens, long eights) {
        Map<TextTuple, Long> claimed = new HashMap<>();
        chains.forEach(chain -> chain.claim(Map.of(SEVEN, sevens, EIGHT, eights), claimed, true));
        return chains.stream().map(UpdateChain::hasArrived).toList();
    }
}
