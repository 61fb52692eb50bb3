package io.pgcmp.internal.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgcmp.internal.io.AtomicFile;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.io.OutputTarget;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.internal.report.summary.SummaryFile;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Note;
import io.pgcmp.model.Result;
import io.pgcmp.model.Status;
import io.pgcmp.model.TableResult;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The report page: a fixed template around the summary and a sample of the differences, both as JSON. Its scripts
 * build the page from text nodes, so no name or value is ever parsed as HTML.
 */
public final class ReportPage {
    private static final String DATA = "<script type=\"application/json\" id=\"";

    // The tables that have differences share these.
    private static final int MAX_CELLS = 40_000;
    private static final int MAX_DIFFERING_BYTES = 1_000_000;
    private static final int MAX_KEY_GROUPS = 20_000;

    private static final int MAX_ROWS_OF_A_TABLE = 500;
    private static final int MAX_KEY_GROUPS_OF_A_TABLE = 2_000;
    private static final int MIN_KEY_GROUPS = 40;

    private record PageDetails(
            String audit,
            boolean keysOnly,
            Set<String> verdictNotes,
            List<DifferenceSample.SampleFields> samples,
            Collection<ChangeMarks.TableChanges> changes,
            List<PastRun> past) {}

    private record PastRun(
            long started,
            Status status,
            @JsonUnwrapped Counts counts,
            @Nullable String link) {}

    private final SummaryFile summary;
    private final AuditTrend trend;
    private final boolean keysOnly;
    private final List<DifferenceSample> samples = new ArrayList<>();
    private final Set<String> verdictNotes = new LinkedHashSet<>();

    public ReportPage(RunFailure failure, AuditTrend trend) {
        this.summary = SummaryFile.of(failure);
        this.trend = trend;
        this.keysOnly = false;
    }

    public ReportPage(Result result, boolean keysOnly, AuditTrend trend) {
        this.summary = SummaryFile.of(result, trend.change());
        this.trend = trend;
        this.keysOnly = keysOnly;
        addVerdictNotes(result.typedNotes(), Note.Code.COVERAGE);
        long differingTables = result.tables().stream()
                .filter(table -> table.counts().listed() > 0)
                .count();

        for (TableResult table : result.tables()) {
            int width =
                    1 + table.layout().key().size() + table.layout().columns().size();
            DifferenceSample.SampleLimits limits = new DifferenceSample.SampleLimits(
                    perTable(MAX_CELLS / width, differingTables, MAX_ROWS_OF_A_TABLE),
                    perTable(MAX_DIFFERING_BYTES, differingTables, MAX_DIFFERING_BYTES),
                    Math.max(MIN_KEY_GROUPS, perTable(MAX_KEY_GROUPS, differingTables, MAX_KEY_GROUPS_OF_A_TABLE)));
            samples.add(new DifferenceSample(table, keysOnly, trend.marks(), limits));
            addVerdictNotes(table.typedNotes(), Note.Code.CAUSE_UNKNOWN);
        }
    }

    /** The notes that say how far the verdict reaches stand beside it. */
    private void addVerdictNotes(List<Note> notes, Note.Code code) {
        notes.stream().filter(note -> note.code() == code).forEach(note -> verdictNotes.add(note.text()));
    }

    private static int perTable(int all, long differingTables, int max) {
        return (int) Math.max(1, Math.min(all / Math.max(1, differingTables), max));
    }

    /** The result's tables. Whatever reads their differences through takes the page's sample on the way. */
    public List<TableResult> sampling() {
        return samples.stream().map(DifferenceSample::sampling).toList();
    }

    public void write(OutputTarget target, OutputStream page) throws IOException {
        fill(summary.status(), summary.verdict(), out -> data(target, out), page);
    }

    void data(OutputTarget target, OutputStream out) throws IOException {
        List<PastRun> past = trend.past().stream()
                .map(run -> new PastRun(
                        run.started().toEpochMilli(), run.status(), run.counts(), PageLink.of(target, run.page())))
                .toList();
        List<DifferenceSample.SampleFields> sampled =
                samples.stream().map(DifferenceSample::fields).toList();
        script("summary", summary, out);
        script(
                "details",
                new PageDetails(
                        trend.name(),
                        keysOnly,
                        verdictNotes,
                        sampled,
                        trend.marks().tables(),
                        past),
                out);
    }

    /** The data of a page that was written before. Its JSON holds no "<". */
    static String dataOf(String page) {
        return page.substring(page.indexOf(DATA), page.indexOf("<script type=\"module\">"));
    }

    /** A "<" could end the element, so it is escaped. */
    static void script(String id, Object record, OutputStream out) throws IOException {
        out.write((DATA + id + "\">").getBytes(UTF_8));
        JsonBinding.writeLine(Json.generator(out, "<"), record);
        out.write("</script>\n".getBytes(UTF_8));
    }

    /** In the template, {@code @@name@@} stands for one of the arguments, or else for a resource. */
    static void fill(Status status, String verdict, AtomicFile.Content data, OutputStream out) throws IOException {
        String[] pieces = new String(resource("page.html"), UTF_8).split("@@", -1);
        out.write(pieces[0].getBytes(UTF_8));
        for (int i = 1; i < pieces.length; i += 2) {
            switch (pieces[i]) {
                case "status" -> out.write(status.toString().getBytes(UTF_8));
                case "verdict" -> out.write(verdict.getBytes(UTF_8));
                case "data" -> data.writeTo(out);
                default -> out.write(resource(pieces[i]));
            }
            out.write(pieces[i + 1].getBytes(UTF_8));
        }
    }

    private static byte[] resource(String name) throws IOException {
        try (InputStream in = requireNonNull(ReportPage.class.getResourceAsStream(name), name)) {
            return in.readAllBytes();
        }
    }
}
