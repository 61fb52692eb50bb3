package io.pgcmp.internal.repair;

import io.pgcmp.internal.run.RecheckRun;
import io.pgcmp.model.NamePattern;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;
import java.util.List;

/** The flags of a repair. */
record RepairSettings(boolean apply, boolean delete, boolean keysOnly) {
    /** @param unblocks whether the rows are in the way of a stuck subscription, and so are deleted even without --delete */
    static RepairSettings of(Request request, boolean unblocks) {
        boolean delete = unblocks || request.get(RepairOptions.DELETE);
        return new RepairSettings(request.get(RepairOptions.APPLY), delete, request.get(Options.KEYS_ONLY));
    }

    /** Refuses options that do not go together. */
    static void check(Request request) {
        if (request.has(Options.MAX_TIME) || request.has(Options.MAX_AGE)) {
            throw new PgcmpException("--max-time and --max-age cannot be used with repair")
                    .hint("Give them to compare with --format jsonl, and its diff file to repair --from.");
        }
        if (request.get(RepairOptions.UNBLOCK)) {
            checkUnblock(request);
        }
        if (request.has(RepairOptions.SEQUENCE_MARGIN) && !request.get(Options.SEQUENCES)) {
            throw new PgcmpException("--sequence-margin needs --sequences");
        }
        if (request.has(RepairOptions.SEQUENCE_MARGIN) && request.has(RepairOptions.FROM)) {
            throw new PgcmpException("--sequence-margin cannot be used with --from")
                    .detail("A diff file lists only the sequences that were behind, and all need the margin.");
        }
        RecheckRun.check(request);
        if (request.get(Options.KEYS_ONLY) && !request.get(RepairOptions.APPLY)) {
            throw new PgcmpException("a repair with --keys-only needs --apply").detail("A script holds values.");
        }
    }

    private static void checkUnblock(Request request) {
        List<NamePattern> tables = request.all(Options.TABLE);
        if (tables.size() != 1 || tables.get(0).literalName().isEmpty() || !request.has(Options.FILTER)) {
            throw new PgcmpException("--unblock needs one --table, and a --filter for the rows that are in the way")
                    .hint("Side 2's log names both, as in: Key (id)=(4) already exists.");
        }
        for (Option<?> option : List.of(
                Options.ALL,
                Options.SCHEMA,
                Options.AS_IS,
                Options.IGNORE_EXTRA,
                Options.STATE,
                Options.SHARD,
                RepairOptions.FROM)) {
            if (request.has(option)) {
                throw new PgcmpException(option + " cannot be used with --unblock");
            }
        }
    }
}
