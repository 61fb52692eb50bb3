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
    public record Part(
            String name,
            Status status,
            @JsonUnwrapped Counts counts,
            @JsonIgnore @Nullable Path page,
            @JsonIgnore String error) {}

    private AuditIndexPage() {}

    public static void write(Path file, OutputStream stdout, List<Part> parts) {
        Status worst = parts.stream().map(Part::status).reduce(Status.MATCH, Status::worse);
        try (OutputTarget target = OutputTarget.open(file, stdout)) {
            target.write(page -> ReportPage.fill(worst, out -> data(parts, out), page));
        }
    }

    private static void data(List<Part> parts, OutputStream out) throws IOException {
        ReportPage.script("runs", to -> list(parts, to), out);
        for (Part part : parts) {
            out.write("<template>".getBytes(UTF_8));
            if (part.page != null && Files.exists(part.page)) {
                out.write(ReportPage.dataOf(Files.readString(part.page)).getBytes(UTF_8));
            } else {
                ReportPage.data(new RunFailure(Instant.now(), Duration.ZERO, part.error), AuditTrend.NONE, out);
            }
            out.write("</template>\n".getBytes(UTF_8));
        }
    }

    private static void list(List<Part> parts, OutputStream out) throws IOException {
        JsonBinding.write(Json.generator(out, "<"), parts);
    }
}
