package io.pgcmp.internal.report.summary;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonParser;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonLine;
import io.pgcmp.internal.io.JsonObject;
import io.pgcmp.internal.report.CauseLine;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.model.CauseSum;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Result;
import io.pgcmp.model.Side;
import io.pgcmp.model.SignOff;
import io.pgcmp.model.Status;
import io.pgcmp.model.WatchStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The JSON summary. */
public final class SummaryFile {
    private static final int VERSION = 1;

    /** The page holds the summary in a script element, which this character could end. */
    private static final String ALSO_ESCAPED = "<";

    private record SummaryStart(
            int version, Status status, @JsonUnwrapped Counts counts, String started) {}

    private SummaryFile() {}

    public static void write(Result result, Outcome.@Nullable Change change, OutputStream out) throws IOException {
        JsonObject summary = start(result.status(), result.counts(), null)
                .putAll(ResultFields.of(result).json())
                .put("causes", result.causes().get(), SummaryFile::cause)
                .putPresent(
                        "coverage", result.coverage().map(CoverageFields::total).orElse(null))
                .putPresent("change", change == null ? null : change(change));
        SignOff signOff = result.signOff();
        if (signOff != null) {
            summary.put("cutover", cutover(signOff, result.status()));
        }
        WatchStatus watched = result.watchStatus();
        if (watched != null) {
            summary.put("verified_lsn", watched.verifiedLsn()).put("watch", watch(watched));
        }
        summary.writeLine(Json.generator(out, ALSO_ESCAPED));
    }

    public static void write(RunFailure failure, OutputStream out) throws IOException {
        start(Status.ERROR, Counts.ZERO, failure.error())
                .putAll(ResultFields.of(failure).json())
                .put("causes", List.of())
                .writeLine(Json.generator(out, ALSO_ESCAPED));
    }

    private static JsonObject start(Status status, Counts counts, @Nullable String error) {
        return new JsonObject()
                .put("version", VERSION)
                .put("status", status)
                .putAll(counts)
                .put("error", error);
    }

    private static JsonObject cause(CauseSum sum) {
        return new JsonObject()
                .put("cause", sum.cause())
                .put("rows", sum.rows())
                .put("side", sum.side() == Side.ONE ? 1 : 2)
                .put("replicated", sum.replicated())
                .put("transaction", sum.transaction())
                .put("first_commit", sum.firstCommit())
                .put("last_commit", sum.lastCommit())
                .put("tables", sum.tables())
                .put("detail", CauseLine.of(sum));
    }

    private static JsonObject change(Outcome.Change change) {
        return new JsonObject()
                .put("new", change.added())
                .put("persisting", change.persisting())
                .put("gone", change.gone())
                .put("unchecked", change.unchecked())
                .put("deselected", change.deselected());
    }

    private static JsonObject cutover(SignOff signOff, Status status) {
        return new JsonObject()
                .put("verdict", signOff.verdict(status))
                .put("rehearsal", signOff.rehearsal())
                .put("lsn", signOff.lsn())
                .put("selected", signOff.selected())
                .put("left_out", signOff.leftOut())
                .put(
                        "checks",
                        signOff.checks(),
                        check -> new JsonObject()
                                .put("name", check.name())
                                .put("status", check.status())
                                .put("detail", check.detail()));
    }

    private static JsonObject watch(WatchStatus status) {
        return new JsonObject()
                .put("verified_at", status.verifiedAt())
                .put("lag_seconds", ResultFields.seconds(status.lag()))
                .put(
                        "unproven",
                        status.unproven(),
                        each -> new JsonObject().put("table", each.table()).put("reason", each.reason()));
    }

    /** What the trend shows of an earlier run. Empty if the start of its summary is absent or damaged. */
    public static Optional<AuditTrend.EarlierRun> readEarlierRun(Path file) {
        try (InputStream in = Files.newInputStream(file);
                JsonParser parser = Json.parser(in)) {
            parser.nextToken();
            SummaryStart run = JsonLine.readUpTo(parser, "seconds").as(SummaryStart.class);
            return run.version == VERSION
                    ? Optional.of(new AuditTrend.EarlierRun(Instant.parse(run.started), run.status, run.counts))
                    : Optional.empty();
        } catch (IOException | IllegalArgumentException | DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
