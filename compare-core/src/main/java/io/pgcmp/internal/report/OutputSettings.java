package io.pgcmp.internal.report;

import io.pgcmp.internal.io.StateDirectory;
import io.pgcmp.model.Format;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Which outputs a run writes, and where.
 *
 * @param inputs files that no output may overwrite
 * @param script where a repair without {@code --apply} writes its script
 * @param storesJson whether the run writes saved state or a journal
 */
public record OutputSettings(
        Map<OutputKind, Path> files,
        Format format,
        boolean keysOnly,
        List<Path> inputs,
        Optional<Path> script,
        boolean storesJson) {
    public OutputSettings(Map<OutputKind, Path> files, Format format, boolean keysOnly) {
        this(files, format, keysOnly, List.of(), Optional.empty(), false);
    }

    public static OutputSettings of(Request request) {
        return of(request, request.all(Options.FROM));
    }

    public static OutputSettings of(Request request, List<Path> inputs) {
        return of(request, request.find(Options.OUT), inputs, Optional.empty(), request.has(Options.STATE));
    }

    /** With {@code --apply}, {@code --out} asks for a diff of what remains. Without, it names the script. */
    public static OutputSettings ofRepair(Request request) {
        List<Path> inputs = new ArrayList<>(request.all(RepairOptions.FROM));
        inputs.addAll(request.all(RepairOptions.JOURNAL));
        return request.get(RepairOptions.APPLY)
                ? of(request, request.find(RepairOptions.OUT), inputs, Optional.empty(), true)
                : of(request, Optional.empty(), inputs, Optional.of(script(request)), request.has(Options.STATE));
    }

    /** A rehearsal reads no rows, so it writes a diff file only if asked to. */
    public static OutputSettings ofCutover(Request request) {
        boolean diff = request.has(Options.OUT) || !request.get(Options.REHEARSE);
        return of(request, request.find(Options.OUT).filter(path -> diff), List.of(), Optional.empty(), false);
    }

    /** Definitions have no rows, so there is no diff file. */
    public static OutputSettings ofSchema(Request request) {
        return of(request, Optional.empty(), List.of(), Optional.empty(), false);
    }

    /** A watcher writes its outputs again and again, so a diff file only if asked to. */
    public static OutputSettings ofWatch(Request request) {
        return of(request, request.all(Options.OUT).stream().findFirst(), List.of(), Optional.empty(), true);
    }

    /** An audit writes its own diff only if asked to, and its metrics with those of the other audits. */
    public static OutputSettings ofAudit(Request request) {
        Optional<Path> diff = request.all(Options.OUT).stream().findFirst();
        return of(request.without(Options.METRICS), diff, List.of(), Optional.empty(), true);
    }

    public static Path script(Request request) {
        return request.find(RepairOptions.OUT).orElse(Path.of(RepairOptions.DEFAULT_SCRIPT));
    }

    private static OutputSettings of(
            Request request, Optional<Path> diff, List<Path> inputs, Optional<Path> script, boolean storesJson) {
        Map<OutputKind, Path> files = new EnumMap<>(OutputKind.class);
        diff.ifPresent(path -> files.put(OutputKind.DIFF, path));
        request.find(Options.SUMMARY).ifPresent(path -> files.put(OutputKind.SUMMARY, path));
        request.find(Options.HTML).ifPresent(path -> files.put(OutputKind.PAGE, path));
        request.find(Options.METRICS).ifPresent(path -> files.put(OutputKind.METRICS, path));
        List<Path> spared = new ArrayList<>(inputs);
        request.find(Options.STATE).map(StateDirectory::ownFiles).ifPresent(spared::addAll);
        return new OutputSettings(
                files, request.get(Options.FORMAT), request.get(Options.KEYS_ONLY), spared, script, storesJson);
    }

    boolean usesJson() {
        return storesJson
                || format == Format.JSONL
                || files.containsKey(OutputKind.SUMMARY)
                || files.containsKey(OutputKind.PAGE);
    }
}
