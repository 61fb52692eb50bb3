package io.pgcmp.internal.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.model.Counts;
import io.pgcmp.model.PgcmpException;
import io.pgcmp.model.Status;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One self-contained page that holds the pages of several runs, with a list to choose from. */
public final class AuditIndexPage {
    /**
     * One run.
     *
     * @param page where its own page lies; without one, its errors are shown
     */
    public record ListedRun(Outcome outcome, @Nullable Path page) {}

    /** @param link that of the run's own page, from which those in its trend start */
    private record RunFields(
            String name,
            Status status,
            @JsonUnwrapped Counts counts,
            int schema,
            Outcome.@Nullable Change change,
            String error,
            @Nullable String link) {
        static RunFields of(ListedRun run, OutputTarget target) {
            Outcome outcome = run.outcome;

            return new RunFields(
                    outcome.name(),
                    outcome.status(),
                    outcome.counts(),
                    outcome.schema(),
                    outcome.change(),
                    String.join("\n", outcome.errors()),
                    PageLink.of(target, run.page));
        }
    }

    private AuditIndexPage() {}

    public static void write(Path file, OutputStream stdout, List<ListedRun> runs) {
        Status worst = Outcome.worst(runs.stream().map(ListedRun::outcome).toList());
        try (OutputTarget target = OutputTarget.open(file, stdout)) {
            target.write(page -> ReportPage.fill(worst, worst.toString(), out -> data(runs, target, out), page));
        }
    }

    /** Writes a page that says why no audit could start. */
    public static void writeRefusal(Path file, OutputStream stdout, PgcmpException error) {
        try (OutputTarget target = OutputTarget.open(file, stdout)) {
            target.write(page -> failure(error.describe()).write(target, page));
        }
    }

    private static ReportPage failure(String error) {
        return new ReportPage(new RunFailure(Instant.now(), Duration.ZERO, error), AuditTrend.NONE);
    }

    private static void data(List<ListedRun> runs, OutputTarget target, OutputStream out) throws IOException {
        List<RunFields> fields =
                runs.stream().map(run -> RunFields.of(run, target)).toList();
        ReportPage.script("runs", fields, out);
        for (int i = 0; i < runs.size(); i++) {
            Path page = runs.get(i).page;
            out.write("<template>".getBytes(UTF_8));
            if (page != null && Files.exists(page)) {
                out.write(ReportPage.dataOf(Files.readString(page)).getBytes(UTF_8));
            } else {
                failure(fields.get(i).error).data(target, out);
            }
            out.write("</template>\n".getBytes(UTF_8));
        }
    }
}
