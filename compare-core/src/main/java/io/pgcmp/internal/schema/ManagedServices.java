package io.pgcmp.internal.schema;

import io.pgcmp.internal.schema.Definition.Property;
import io.pgcmp.model.Finding.ObjectKind;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The roles and schemas that managed services add. They are named one by one, so that none of a user's is taken for one. */
final class ManagedServices {
    /** The roles under which a service works. What they own is the service's. */
    private static final Pattern OWN_ROLES = Pattern.compile("rds(admin|repladmin|topmgr|writeforwarduser|proxyadmin)"
            + "|cloudsql(admin|agent|importexport|replica|observability|connpooladmin)"
            + "|alloydb(admin|agent|export|importexport|replica|metadata|observability)"
            + "|azuresu|azure_superuser|cloud_admin|neon_service|_aiven|_dodb"
            + "|supabase_(admin|\\w+_admin|read_only_user|replication_admin)");

    /** The roles that a service grants to its users, who may make objects under them. */
    private static final Pattern GRANTED_ROLES =
            Pattern.compile("rds_(superuser|replication|password|iam|ad|extension|reserved|pgaudit)"
                    + "|cloudsql(superuser|logical|inactiveuser|iam\\w*)|alloydb(superuser|iam\\w*)"
                    + "|azure_pg_admin|neon_superuser|heroku_admin");

    private static final Set<String> SCHEMAS = Set.of(
            "rds_tools",
            "aws_commons",
            "google_vacuum_mgmt",
            "google_ml",
            "aiven_extras",
            "neon_migration",
            "heroku_ext",
            "_heroku");

    private ManagedServices() {}

    static boolean isRole(@Nullable String name) {
        return isOwnRole(name) || (name != null && GRANTED_ROLES.matcher(name).matches());
    }

    private static boolean isOwnRole(@Nullable String name) {
        return name != null && OWN_ROLES.matcher(name).matches();
    }

    /** Whether it is such a role or schema, is about such a role, or is a service's own object outside any schema. */
    static boolean added(Definition definition) {
        if (definition.kind() == ObjectKind.ROLE) {
            return isRole(definition.name());
        }
        if (definition.kind() == ObjectKind.SCHEMA) {
            String name = definition.name();
            return SCHEMAS.contains(name) || (!name.equals("public") && isOwnRole(definition.get(Property.OWNER)));
        }
        return isRole(definition.get(Property.ROLE))
                || (definition.get(Property.SCHEMA) == null && isOwnRole(definition.get(Property.OWNER)));
    }
}
