package io.pgcmp.internal.check;

import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Finding;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * A sequence that would hand out used values after a failover, or would not be there.
 *
 * @param next2 side 2's next value; null if it has no such sequence
 * @param certain false where a standby's values are too inexact to tell
 */
record BehindSequence(
        TableName name, BigInteger next1, @Nullable BigInteger next2, boolean certain) {

    Finding finding() {
        String advance = certain ? "Move the sequences forward with pgcmp repair --sequences." : null;
        String remedy =
                next2 == null ? "Create the missing sequences on side 2, then run pgcmp repair --sequences." : advance;
        return finding(name.toString(), next2 == null, certain, remedy);
    }

    /** It holds no values, since findings are shown under {@code --keys-only} too. */
    static Finding finding(String name, boolean missing, boolean certain, @Nullable String remedy) {
        return new Finding(
                Finding.ObjectKind.SEQUENCE,
                name,
                certain ? Finding.Severity.BLOCKER : Finding.Severity.UNDECIDED,
                missing ? "missing on side 2" : certain ? "behind on side 2" : "may be behind on side 2",
                remedy);
    }
}
