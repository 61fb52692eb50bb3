package com.example;

import io.pgcmp.Pgcmp;
import io.pgcmp.model.Difference;
import io.pgcmp.model.Listener;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.io.PrintWriter;

public final class CheckOrders {
    private CheckOrders() {}

    /** Prints the orders that differ, and tells whether the replica can be trusted. */
    public static boolean check(String source, String replica, PrintWriter out) {
        Request request =
                Request.of(source, replica).with(Options.TABLE, "orders").with(Options.JOBS, "2");
        try (Result result = Pgcmp.compare(request, Listener.NONE)) {
            for (TableResult table : result.tables()) {
                out.println(table.table() + ": " + (table.error() != null ? table.error() : table.status()));
                for (Difference difference : table.differences()) {
                    out.println(difference.kind() + " " + difference.key() + " " + difference.columns());
                }
            }
            return result.status() == Status.MATCH;
        }
    }
}
