package io.pgcmp.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.pgcmp.internal.sql.ResultRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The types that some columns use, and the types that those are made of. */
final class TypeReader {
    /** {@code %1$s} is an array of type OIDs. SQL_ASCII labels are escaped, as values are: they may be no UTF-8. */
    private static final String QUERY = """
            WITH RECURSIVE used(oid) AS (
              SELECT unnest(%1$s)
              UNION SELECT part.oid FROM used JOIN pg_type t USING (oid), LATERAL (%2$s) part)
            SELECT t.oid, n.nspname, t.typname, t.typtype, t.typcategory = 'A' AND t.typelem <> 0 AND t.typname ~ '^_' AS is_array,
                   ARRAY(SELECT unnest(ARRAY[part.oid::text, part.modifier::text]) FROM (%2$s) part ORDER BY place) AS parts,
                   CASE t.typtype
                     WHEN 'e' THEN ARRAY(SELECT CASE WHEN getdatabaseencoding() = 'SQL_ASCII'
                                                     THEN encode(convert_to(enumlabel, 'SQL_ASCII'), 'escape') ELSE enumlabel::text END
                                         FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)
                     WHEN 'c' THEN ARRAY(SELECT attname::text FROM pg_attribute
                                         WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
                   END AS labels,
                   CASE WHEN n.nspname <> 'pg_catalog' THEN (
                     SELECT min(oprnamespace::regnamespace::text) FROM pg_operator
                     WHERE oprname = '=' AND oprleft = t.oid AND oprright = t.oid) END AS operator_schema,
                   has_schema_privilege(n.oid, 'USAGE') AS nameable
            FROM used JOIN pg_type t USING (oid) JOIN pg_namespace n ON n.oid = t.typnamespace""";

    private static final String PARTS = """
            SELECT t.typbasetype AS oid, t.typtypmod AS modifier, 0 AS place WHERE t.typtype = 'd'
            UNION ALL SELECT t.typelem, -1, 0 WHERE t.typtype = 'b' AND t.typcategory = 'A' AND t.typelem <> 0
            UNION ALL SELECT rngsubtype, -1, 0 FROM pg_range WHERE t.typtype = 'r' AND rngtypid = t.oid
            UNION ALL SELECT rngtypid, -1, 0 FROM pg_range r WHERE t.typtype = 'm' AND to_jsonb(r) ->> 'rngmultitypid' = t.oid::text
            UNION ALL SELECT atttypid, atttypmod, attnum FROM pg_attribute
                      WHERE t.typtype = 'c' AND attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped""";

    private final Map<Long, ResultRow> rows = new HashMap<>();
    private final Map<String, DataType> built = new HashMap<>();

    TypeReader(List<ResultRow> results) {
        results.forEach(row -> rows.put(row.number("oid"), row));
    }

    static String query(String typeOids) {
        return QUERY.formatted(typeOids, PARTS);
    }

    DataType get(long oid, int modifier) {
        String key = oid + "/" + modifier;
        DataType type = built.get(key);
        if (type == null) {
            type = build(requireNonNull(rows.get(oid)), modifier);
            built.put(key, type);
        }
        return type;
    }

    private DataType build(ResultRow row, int modifier) {
        List<String> listed = row.list("parts");
        List<DataType> parts = new ArrayList<>();
        for (int i = 0; i < listed.size(); i += 2) {
            // An array's modifier is its elements'.
            int partModifier = row.flag("is_array") ? modifier : Integer.parseInt(listed.get(i + 1));
            parts.add(get(Long.parseLong(listed.get(i)), partModifier));
        }
        if (row.text("typtype").equals("d")) {
            return parts.get(0);
        }
        DataType.TypeKind kind = row.flag("is_array")
                ? DataType.TypeKind.ARRAY
                : switch (row.text("typtype")) {
                    case "e" -> DataType.TypeKind.ENUM;
                    case "c" -> DataType.TypeKind.COMPOSITE;
                    case "r" -> DataType.TypeKind.RANGE;
                    case "m" -> DataType.TypeKind.MULTIRANGE;
                    default -> DataType.TypeKind.SCALAR;
                };
        String operatorSchema = row.optional("operator_schema");
        String equality = operatorSchema == null ? "=" : "OPERATOR(" + operatorSchema + ".=)";

        return new DataType(
                row.text("nspname"),
                row.text("typname"),
                kind,
                modifier,
                parts,
                row.list("labels"),
                equality,
                row.flag("nameable"));
    }
}
