package io.pgcmp.internal.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.model.Counts;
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
     * @param page where its own page lies; without one, {@code error} is shown
     */
    public record ListedRun(
            String name,
            Status status,
            @JsonUnwrapped Counts counts,
            @JsonIgnore @Nullable Path page,
            @JsonIgnore String error) {}

    private AuditIndexPage() {}

    public static void write(Path file, OutputStream stdout, List<ListedRun> runs) {
        Status worst = runs.stream().map(ListedRun::status).reduce(Status.MATCH, Status::worse);
        try (OutputTarget target = OutputTarget.open(file, stdout)) {
            target.write(page -> ReportPage.fill(worst, out -> data(runs, out), page));
        }
    }

    private static void data(List<ListedRun> runs, OutputStream out) throws IOException {
        ReportPage.script("runs", to -> JsonBinding.write(Json.generator(to, "<"), runs), out);
        for (ListedRun run : runs) {
            out.write("<template>".getBytes(UTF_8));
            if (run.page != null && Files.exists(run.page)) {
                out.write(ReportPage.dataOf(Files.readString(run.page)).getBytes(UTF_8));
            } else {
                ReportPage.data(new RunFailure(Instant.now(), Duration.ZERO, run.error), AuditTrend.NONE, out);
            }
            out.write("</template>\n".getBytes(UTF_8));
        }
    }
}
