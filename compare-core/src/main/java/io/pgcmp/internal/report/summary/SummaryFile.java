package io.pgcmp.internal.report.summary;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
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
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The JSON summary. */
public final class SummaryFile {
    private static final int VERSION = 1;

    /** The page holds the summary in a script element, which this character could end. */
    private static final String ALSO_ESCAPED = "<";

    private record Summary(
            int version,
            Status status,
            @JsonUnwrapped Counts counts,
            @Nullable String error,
            @JsonUnwrapped ResultFields result,
            List<CauseFields> causes,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            TotalCoverageFields coverage,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            ChangeFields change,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            CutoverFields cutover,

            @JsonUnwrapped @Nullable WatchFields watcher) {}

    private record WatchFields(@Nullable String verifiedLsn, ProofFields watch) {
        static WatchFields of(WatchStatus status) {
            String verifiedAt = Objects.toString(status.verifiedAt(), null);
            return new WatchFields(
                    status.verifiedLsn(),
                    new ProofFields(verifiedAt, ResultFields.seconds(status.lag()), status.unproven()));
        }
    }

    private record ProofFields(
            @Nullable String verifiedAt, BigDecimal lagSeconds, List<WatchStatus.UnprovenTable> unproven) {}

    private record CutoverFields(
            String verdict, @JsonUnwrapped SignOff signOff) {}

    private record ChangeFields(
            @JsonProperty("new") long added, long persisting, long gone, long unchecked, long deselected) {
        static ChangeFields of(Outcome.Change change) {
            return new ChangeFields(
                    change.added(), change.persisting(), change.gone(), change.unchecked(), change.deselected());
        }
    }

    private record SummaryStart(
            int version, Status status, @JsonUnwrapped Counts counts, String started) {}

    private SummaryFile() {}

    /** Loads what writing a result as JSON needs, which is slow the first time. */
    public static void prepare() {
        JsonBinding.prepare(Summary.class, ResultFields.TableFields.class);
    }

    public static void write(Result result, Outcome.@Nullable Change change, OutputStream out) throws IOException {
        ChangeFields counted = change == null ? null : ChangeFields.of(change);
        SignOff signOff = result.signOff();
        CutoverFields cutover = signOff == null ? null : new CutoverFields(signOff.verdict(result.status()), signOff);
        WatchStatus watched = result.watchStatus();
        WatchFields watcher = watched == null ? null : WatchFields.of(watched);
        Summary summary = new Summary(
                VERSION,
                result.status(),
                result.counts(),
                null,
                ResultFields.of(result),
                CauseFields.of(result),
                result.coverage().map(TotalCoverageFields::of).orElse(null),
                counted,
                cutover,
                watcher);
        JsonBinding.writeLine(Json.generator(out, ALSO_ESCAPED), summary);
    }

    public static void write(RunFailure failure, OutputStream out) throws IOException {
        Summary summary = new Summary(
                VERSION,
                Status.ERROR,
                Counts.ZERO,
                failure.error(),
                ResultFields.of(failure),
                List.of(),
                null,
                null,
                null,
                null);
        JsonBinding.writeLine(Json.generator(out, ALSO_ESCAPED), summary);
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
