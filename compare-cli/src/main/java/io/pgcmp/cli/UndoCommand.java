package io.pgcmp.cli;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Option;
import io.pgcmp.model.Options;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import io.pgcmp.model.Status;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.repair.Undone;
import java.nio.file.Path;
import java.util.List;

/** {@code pgcmp undo}. */
final class UndoCommand extends Command {
    UndoCommand() {
        super("undo", "JOURNAL", "Take a repair back from its journal.");
    }

    @Override
    List<Option<?>> options() {
        // A journal holds side 2's own names, so the repair's --map may be repeated but changes nothing.
        return List.of(Options.DSN2, Options.MAP, RepairOptions.APPLY, Options.LOCK_TIMEOUT, Options.NET_TIMEOUT);
    }

    @Override
    int run(Request request, List<String> operands, Console console) {
        if (operands.size() != 1) {
            throw new PgcmpException("undo takes one journal")
                    .hint("Undo several repairs one by one, the latest first.");
        }
        boolean apply = request.get(RepairOptions.APPLY);
        Undone undone = Pgcmp.undo(Path.of(operands.get(0)), request, console);
        RepairCommand.show(apply ? "undone" : "to undo", undone.written(), console);
        boolean pending = !apply && !undone.written().isEmpty();
        if (undone.leftAlone() > 0) {
            console.say("left alone: " + ResultPrinter.number(undone.leftAlone()));
        }
        if (pending) {
            console.say("nothing was changed; add --apply");
        }
        return (pending || undone.leftAlone() > 0 ? Status.DIFFERENT : Status.MATCH).exitCode();
    }
}
