package io.pgcmp.internal.report.summary;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonParser;
import io.pgcmp.audit.Outcome;
import io.pgcmp.internal.io.Json;
import io.pgcmp.internal.io.JsonBinding;
import io.pgcmp.internal.io.JsonLine;
import io.pgcmp.internal.report.RunFailure;
import io.pgcmp.internal.report.html.AuditTrend;
import io.pgcmp.internal.report.summary.CoverageFields.TotalCoverageFields;
import io.pgcmp.model.Counts;
import io.pgcmp.model.Result;
import io.pgcmp.model.SignOff;
import io.pgcmp.model.Status;
import io.pgcmp.model.WatchStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The JSON summary, which the page holds too. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SummaryFile(
        int version,
        Status status,
        @JsonUnwrapped Counts counts,
        @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable String error,
        @JsonUnwrapped ResultFields result,
        List<CauseFields> causes,
        @Nullable TotalCoverageFields coverage,
        Outcome.@Nullable Change change,
        @Nullable CutoverFields cutover,
        @JsonUnwrapped @Nullable WatchFields watcher) {
    private static final int VERSION = 1;

    record WatchFields(@Nullable String verifiedLsn, ProofFields watch) {
        static WatchFields of(WatchStatus status) {
            BigDecimal lag = ResultFields.seconds(status.lag());
            return new WatchFields(status.verifiedLsn(), new ProofFields(status.verifiedAt(), lag, status.unproven()));
        }
    }

    record ProofFields(@Nullable Instant verifiedAt, BigDecimal lagSeconds, List<WatchStatus.UnprovenTable> unproven) {}

    record CutoverFields(String verdict, @JsonUnwrapped SignOff signOff) {}

    private record SummaryStart(
            int version, Status status, @JsonUnwrapped Counts counts, String started) {}

    /** Loads what writing a result as JSON needs, which is slow the first time. */
    public static void prepare() {
        try {
            of(new RunFailure(Instant.EPOCH, Duration.ZERO, "")).writeTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        JsonBinding.prepare(ResultFields.TableFields.class, ResultFields.FindingFields.class, CauseFields.class);
    }

    public static SummaryFile of(Result result, Outcome.@Nullable Change change) {
        SignOff signOff = result.signOff();
        WatchStatus watched = result.watchStatus();
        return new SummaryFile(
                VERSION,
                result.status(),
                result.counts(),
                null,
                ResultFields.of(result),
                result.causes().stream().map(CauseFields::of).toList(),
                result.coverage().map(TotalCoverageFields::of).orElse(null),
                change,
                signOff == null ? null : new CutoverFields(signOff.verdict(result.status()), signOff),
                watched == null ? null : WatchFields.of(watched));
    }

    public static SummaryFile of(RunFailure failure) {
        ResultFields fields = ResultFields.of(failure);
        return new SummaryFile(
                VERSION, Status.ERROR, Counts.ZERO, failure.error(), fields, List.of(), null, null, null, null);
    }

    /** The status, or for a cut-over its go or no-go. */
    public String verdict() {
        return cutover == null ? status.toString() : cutover.verdict;
    }

    public void writeTo(OutputStream out) throws IOException {
        JsonBinding.writeLine(Json.generator(out, "<"), this); // Escaped as on the page, so both hold the same text.
    }

    /** What the trend shows of an earlier run. Empty if the start of its summary is absent or damaged. */
    public static Optional<AuditTrend.EarlierRun> readEarlierRun(Path file, @Nullable Path page) {
        try (InputStream in = Files.newInputStream(file);
                JsonParser parser = Json.parser(in)) {
            parser.nextToken();
            SummaryStart run = JsonLine.readUpTo(parser, "seconds").as(SummaryStart.class);
            return run.version == VERSION
                    ? Optional.of(new AuditTrend.EarlierRun(Instant.parse(run.started), run.status, run.counts, page))
                    : Optional.empty();
        } catch (IOException | IllegalArgumentException | DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
