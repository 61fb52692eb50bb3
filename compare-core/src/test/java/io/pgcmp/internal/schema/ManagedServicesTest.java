package io.pgcmp.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.Comparing;
import io.pgcmp.model.Result;
import io.pgcmp.testdata.Server;
import io.pgcmp.testdata.Sides;
import org.junit.jupiter.api.Test;

/** Roles count here, so the servers are the test's own. */
class ManagedServicesTest {
    @Test
    void whatAManagedServiceAddsIsLeftOutAndNamed() {
        try (Server plain = Server.start();
                Server managed = Server.start()) {
            Sides own = Sides.create(plain, managed);
            own.both("CREATE ROLE app; CREATE TABLE t (x int)");
            own.side2().execute("""
                    CREATE ROLE rdsadmin SUPERUSER; ALTER ROLE rdsadmin SET work_mem = '1MB'; CREATE ROLE rds_superuser; GRANT rds_superuser TO app;
                    CREATE SCHEMA service AUTHORIZATION rdsadmin; CREATE TABLE service.t (x int); GRANT SELECT ON t TO rds_superuser;
                    ALTER SCHEMA public OWNER TO rds_superuser; CREATE ROLE rds_reporting; CREATE SCHEMA mine AUTHORIZATION rds_superuser""");

            Result result = Schemas.compare(Comparing.request(own));
            assertThat(Schemas.lines(result.findings()))
                    .containsExactly("schema mine: exists only on side 2", "role rds_reporting: exists only on side 2");
            assertThat(result.notes())
                    .contains("left out as a managed service's: role rds_superuser, role rdsadmin, schema service");
        }
    }
}
