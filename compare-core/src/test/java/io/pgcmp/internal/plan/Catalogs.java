package io.pgcmp.internal.plan;

import io.pgcmp.Comparing;
import io.pgcmp.internal.catalog.Column;
import io.pgcmp.internal.catalog.DataType;
import io.pgcmp.internal.catalog.DatabaseFacts;
import io.pgcmp.internal.catalog.Relation;
import io.pgcmp.internal.catalog.ServerFacts;
import io.pgcmp.internal.catalog.ServerLoad;
import io.pgcmp.internal.catalog.Table;
import io.pgcmp.internal.replication.TableReplication;
import io.pgcmp.internal.text.TableName;
import io.pgcmp.model.Pair;
import io.pgcmp.model.Request;
import java.util.List;
import java.util.stream.Stream;

/** Catalog records written by hand, for planning without a server. */
public final class Catalogs {
    static final Pair<ServerFacts> SERVERS = new Pair<>(server("one", "alike"), server("two", "alike"));

    private Catalogs() {}

    static ServerFacts server(String name, String hashProbe) {
        return server(name, name, false, hashProbe, 15);
    }

    private static ServerFacts server(
            String name, String system, boolean inRecovery, String hashProbe, int majorVersion) {
        return new ServerFacts(
                majorVersion + ".0",
                majorVersion,
                true,
                system,
                "db",
                name,
                "",
                inRecovery,
                false,
                "UTF8",
                List.of("public"),
                hashProbe,
                8,
                true,
                90,
                ServerLoad.IDLE);
    }

    /** Any modifier counts as the same one. */
    private static DataType type(String declared) {
        String name = declared.replaceAll("\\(.*", "");
        int modifier = name.equals(declared) ? -1 : 4;
        return new DataType("pg_catalog", name, DataType.TypeKind.SCALAR, modifier, List.of(), List.of(), "=", true);
    }

    /** Table {@code t} from {@code "id int4, v text"}. A column called {@code id} is its primary key. */
    static Table table(String definition) {
        List<Column> columns = Stream.of(definition.split(", "))
                .map(column -> column.split(" "))
                .map(words -> new Column(words[0], type(words[1]), words[1], null, true, false, true))
                .toList();
        TableName name = new TableName("public", "t");
        return new Table(
                new Relation(1, name, Relation.RelationKind.TABLE, List.of(), false, 0, 1, true, ""),
                "t",
                columns,
                definition.startsWith("id ")
                        ? List.of(new Table.UniqueKey(List.of("id"), true, true, false, true))
                        : List.of(),
                new Table.Size(0, 0, 0, 0, 0),
                true,
                new Table.CatalogEntry(name, "", ""),
                null,
                null);
    }

    /**
     * The plan for a table that is the same on both sides, on servers that hash alike or not. Side 2 is a standby, which
     * converts no value, so no server is asked for its settings.
     */
    public static TablePlan plan(String definition, boolean hashAlike) {
        return plan(definition, hashAlike, 15);
    }

    public static TablePlan plan(String definition, boolean hashAlike, int standbyVersion) {
        ServerFacts primary = SERVERS.side1();
        ServerFacts standby =
                server("two", primary.system(), true, hashAlike ? primary.hashProbe() : "other", standbyVersion);
        return plan(new Pair<>(primary, standby), definition, definition);
    }

    static TablePlan plan(Pair<ServerFacts> servers, String side1, String side2, String... arguments) {
        Request request = Comparing.with(Request.of("dbname=one", "dbname=two"), arguments);
        return new TablePlanner(
                        RunSettings.of(request),
                        TableSettings.of(request),
                        servers,
                        Pair.of(side -> new DatabaseFacts(() -> {
                            throw new IllegalStateException("this plan needs a server");
                        })),
                        new Pair<>(table(side1), table(side2)),
                        TableReplication.NONE)
                .plan("t", "");
    }
}
