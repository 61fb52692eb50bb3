package io.pgcmp.cli;

import io.pgcmp.model.Option;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.util.List;

/** One of pgcmp's commands. */
interface Command {

    String name();

    String description();

    List<Option<?>> options();

    /** How help shows what follows the options; empty if nothing may. */
    default String operands() {
        return "";
    }

    /** Returns the exit code. */
    int run(Request request, List<String> operands, Console console);

    /** Hears of arguments that were refused, with those of the options that could be read. */
    default void refused(Request partial, List<String> operands, PgcmpException failure, Console console) {}
}
