package io.pgcmp;

import io.pgcmp.internal.text.Sql;
import io.pgcmp.testdata.Database;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Gives table {@code public.t} of side 2, its schema and its columns other names, each or not as chance has it. */
public final class RandomNames {
    private static final List<String> ENDINGS = List.of("_2", " Two", ".\"é\"=", "'%s$1\\");

    private RandomNames() {}

    /** Returns the arguments that tell a comparison of the new names. */
    public static List<String> rename(Random random, Database side2) {
        List<String> rules = new ArrayList<>();
        if (random.nextBoolean()) {
            renameColumns(random, side2, rules);
        }
        if (random.nextInt(3) == 0) {
            String table = another(random, "t");
            side2.execute("ALTER TABLE t RENAME TO " + Sql.name(table));
            rules.add("public.t=" + Sql.name(table));
        }
        if (random.nextInt(3) == 0) {
            side2.execute("ALTER SCHEMA public RENAME TO \"Shop\"; CREATE SCHEMA public");
            rules.add("public=\"Shop\"");
        }
        return rules.stream().flatMap(rule -> List.of("--map", rule).stream()).toList();
    }

    /** Leaves the database as it was when new. */
    public static void reset(Database side2) {
        side2.execute("DROP SCHEMA IF EXISTS public, \"Shop\" CASCADE; CREATE SCHEMA public");
    }

    /** Some get new names, and some exchange theirs, so that a column's namesake is the wrong one. */
    private static void renameColumns(Random random, Database side2, List<String> rules) {
        List<String> columns = side2
                .rows(
                        "SELECT attname FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 AND attname <> 'own' ORDER BY attnum")
                .stream()
                .map(row -> row.get(0))
                .filter(column -> random.nextInt(3) > 0)
                .toList();
        List<String> names = new ArrayList<>(columns);
        names.replaceAll(name -> random.nextBoolean() ? name : another(random, name));
        Collections.shuffle(names, random);
        columns.forEach(column -> side2.execute("ALTER TABLE t RENAME " + column + " TO old_" + column));
        for (int i = 0; i < columns.size(); i++) {
            side2.execute("ALTER TABLE t RENAME old_" + columns.get(i) + " TO " + Sql.name(names.get(i)));
            rules.add("public.t." + columns.get(i) + "=" + Sql.name(names.get(i)));
        }
    }

    private static String another(Random random, String name) {
        return name + ENDINGS.get(random.nextInt(ENDINGS.size()));
    }
}
