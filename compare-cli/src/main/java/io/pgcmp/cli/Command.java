package io.pgcmp.cli;

import io.pgcmp.model.Option;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Request;
import java.util.List;

/** One of pgcmp's commands. */
abstract class Command {
    private final String name;
    private final String operands;
    private final String description;

    Command(String name, String operands, String description) {
        this.name = name;
        this.operands = operands;
        this.description = description;
    }

    String name() {
        return name;
    }

    /** How help shows what follows the options; empty if nothing may. */
    String operands() {
        return operands;
    }

    String description() {
        return description;
    }

    abstract List<Option<?>> options();

    /** Returns the exit code. */
    abstract int run(Request request, List<String> operands, Console console);

    /** Hears of arguments that were refused, with those of the options that could be read. */
    void refused(Request partial, List<String> operands, PgcmpException failure, Console console) {}
}
