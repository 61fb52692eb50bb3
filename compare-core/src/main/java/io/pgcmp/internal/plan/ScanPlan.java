package io.pgcmp.internal.plan;

/**
 * How a table's rows are read.
 *
 * @param batched whether it is first digested together with other small tables; a match there needs no {@code method}
 * @param slices how many slices this shard's part of the table is cut into
 * @param hashesValues whether a digest that turns to blocks may read one hash in place of a row's values
 */
public record ScanPlan(boolean batched, ScanMethod method, int slices, IndexPolicy indexPolicy, boolean hashesValues) {
    /** Right for any table and any use. A table has it until {@link ScanPlanner} has chosen a quicker one. */
    static final ScanPlan PLAIN = new ScanPlan(false, ScanMethod.BLOCKS, 1, IndexPolicy.REQUIRE, false);

    /** How one slice is compared. */
    public enum ScanMethod {
        BLOCKS,
        DIGEST,
        /** The digest, which turns to blocks if its first pass shows that much differs. */
        DIGEST_OR_BLOCKS
    }

    /** Whether the key's indexes must find the rows that the scan saw differ. */
    public enum IndexPolicy {
        /** Nothing looks them up. */
        SKIP,
        /** A later repair may look them up, so the result says whether it can. */
        NOTE,
        /** This run looks them up, so a corrupt index is an error. */
        REQUIRE
    }
}
