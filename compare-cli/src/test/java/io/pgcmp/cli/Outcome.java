package io.pgcmp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.testdata.Sides;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;

/** All that a caller sees of one run. */
record Outcome(int exit, String out, String err) {
    static Map<String, String> dsns(Sides sides) {
        return Map.of(
                "PGCMP_DSN1", sides.side1().dsn(), "PGCMP_DSN2", sides.side2().dsn());
    }

    /** Runs pgcmp in this process, with its output piped. */
    static Outcome of(Map<String, String> environment, List<String> arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exit = Main.run(arguments, environment, new Console(out, err, false));
        return new Outcome(exit, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** Standard output, of a run that exited so and had nothing to say on standard error. */
    String quiet(int expectedExit) {
        assertThat(err).isEmpty();
        assertThat(exit).as(out).isEqualTo(expectedExit);
        return out;
    }

    /** Standard error, of a run that failed with a message and nothing else. */
    String failure() {
        assertThat(exit).as(toString()).isEqualTo(2);
        assertThat(out).isEmpty();
        assertThat(err).contains("pgcmp: error: ").doesNotContain("\tat ", "unexpected failure");
        return err;
    }
}
