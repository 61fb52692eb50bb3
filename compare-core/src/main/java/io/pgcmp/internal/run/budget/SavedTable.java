package io.pgcmp.internal.run.budget;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.plan.Slice;
import io.pgcmp.internal.plan.TablePlan;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Method;
import io.pgcmp.model.Shard;
import io.pgcmp.model.Side;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * One table in {@code coverage.json}.
 *
 * @param identity a hash of all that the slices' results depend on
 * @param files what {@link TableFiles#read} gave
 * @param cutFor the {@linkplain TableCutter#demand demand} that the slices were cut for; negative if they no longer fit
 * @param scattered whether the slices are ranges of a key whose order the heap does not follow
 * @param fitted whether a slice has ended since the last one that was too slow
 * @param rate the bytes a second that the table is taken to be compared at
 * @param pass null between two passes, and for a table whose rows need no following
 * @param followedFrom the start of the last pass that ended. A row that was lost later may have moved past the slices
 */
record SavedTable(
        String identity,
        Map<String, String> files,
        double cutFor,
        boolean scattered,
        boolean fitted,
        long rate,
        Method method,
        List<SavedSlice> slices,
        @JsonSetter(nulls = Nulls.SET) @Nullable Pass pass,
        Attempts followed,
        long followedFrom,
        List<KnownFile> known) {

    static String identityOf(TablePlan plan, Shard hashClass) {
        return DigestUtils.sha256Hex(String.join(
                "\0",
                plan.servers().map(ServerFacts::identity).toString(),
                Slice.identity(plan, hashClass.toString()),
                plan.runSettings().asIs() + " " + plan.tableSettings().ignoresExtra() + " "
                        + plan.layout().key() + plan.layout().keyTypes()));
    }

    /** The same, with an identity that no table has. */
    SavedTable outdated() {
        return new SavedTable(
                "", files, cutFor, scattered, fitted, rate, method, slices, pass, followed, followedFrom, known);
    }

    /** Ranges of keys were read through the index, so rows that it hid until a REINDEX are still to be compared. */
    boolean holdsFor(String identityNow, Map<String, String> filesNow) {
        boolean byIndex =
                TableCutter.isByRange(slices) && slices.get(0).partitionKey().isEmpty();
        return identity.equals(identityNow) && !TableFiles.rewritten(files, filesNow, byIndex);
    }

    /**
     * A slice, with the rows that it had when it was last compared.
     *
     * @param upTo the upper bound of its range of keys. Slices that all lack one are classes of the key's hash
     * @param partitionKey the column that the bound is a value of; empty if it is one of the key's leading columns
     * @param firstPage1 where its {@linkplain Slice#pages share of the heap} starts on side 1
     */
    record SavedSlice(
            List<String> upTo,
            String partitionKey,
            long firstPage1,
            long firstPage2,
            Attempts attempts,
            long rows1,
            long rows2) {
        static final SavedSlice NEW = new SavedSlice(List.of(), "", 0, 0, Attempts.NONE, 0, 0);

        long firstPage(Side side) {
            return side == Side.ONE ? firstPage1 : firstPage2;
        }

        SavedSlice with(Attempts other) {
            return new SavedSlice(upTo, partitionKey, firstPage1, firstPage2, other, rows1, rows2);
        }

        SavedSlice compared(long at, Counts counts) {
            return new SavedSlice(
                    upTo, partitionKey, firstPage1, firstPage2, Attempts.done(at), counts.rows1(), counts.rows2());
        }
    }

    /** One comparison of every slice, which may take many runs, and the snapshots from before it. */
    record Pass(long startedAt, String snapshot1, String snapshot2) {}

    /**
     * A diff file in the state directory.
     *
     * @param foundAt once every slice has been compared after this time, the file has nothing more to tell
     */
    record KnownFile(String name, long foundAt, Attempts rechecked) {}
}
