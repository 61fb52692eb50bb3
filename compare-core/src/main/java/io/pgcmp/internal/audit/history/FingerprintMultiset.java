package io.pgcmp.internal.audit.history;

import java.util.Arrays;

/** A multiset of fingerprints, in 12 bytes each, that remembers how many copies of each were matched. */
final class FingerprintMultiset {
    private final long[] ids;

    /** Indexed by the place of the first copy in {@code ids}. */
    private final int[] matched;

    private int unmatched;

    FingerprintMultiset(long[] ids) {
        Arrays.sort(ids);
        this.ids = ids;
        matched = new int[ids.length];
        unmatched = ids.length;
    }

    /** Returns whether there was a copy left to match. */
    boolean match(long id) {
        int first = first(id);
        if (first == ids.length || first + matched[first] == ids.length || ids[first + matched[first]] != id) {
            return false;
        }
        matched[first]++;
        unmatched--;
        return true;
    }

    /** Takes back one match of a fingerprint that is in the set; returns whether there was one. */
    boolean unmatch(long id) {
        int first = first(id);
        if (matched[first] == 0) {
            return false;
        }
        matched[first]--;
        unmatched++;
        return true;
    }

    boolean allMatched() {
        return unmatched == 0;
    }

    /** Not {@code Arrays.binarySearch}, which promises no particular copy. */
    private int first(long id) {
        int low = 0;
        int high = ids.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (ids[middle] < id) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
