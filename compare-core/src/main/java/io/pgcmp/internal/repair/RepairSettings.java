package io.pgcmp.internal.repair;

import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;

/** The flags of a repair. */
record RepairSettings(boolean apply, boolean delete, boolean keysOnly) {
    static RepairSettings of(Request request) {
        return new RepairSettings(
                request.get(RepairOptions.APPLY), request.get(RepairOptions.DELETE), request.get(Options.KEYS_ONLY));
    }

    RepairSettings withDelete() {
        return new RepairSettings(apply, true, keysOnly);
    }
}
