package io.pgcmp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.model.Result;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Saves the classes that a comparison loaded in a class-data archive, from which the launcher starts later runs.
 *
 * <p>Another Java process writes the archive, because one that fails at it exits with 1, which means "different".
 */
final class ClassArchive {
    private static final int MAX_FILES = 8;
    private static final int MAX_SECONDS = 60;

    /** Archived whether this run loaded them or not, for runs with other options. */
    private static final String ALWAYS =
            "(io/pgcmp|net/openhft|com/fasterxml/jackson/(core|databind|annotation))/[^-]*\\.class";

    private final Path archive;
    private final InputStream loaded;
    private final String jar = System.getProperty("java.class.path");

    private ClassArchive(Path archive, InputStream loaded) {
        this.archive = archive;
        this.loaded = loaded;
    }

    /** Present when the launcher has Java list its classes. The list loses its name, so that no kill leaves it. */
    static Optional<ClassArchive> requested() {
        String list = System.getProperty("pgcmp.classes");
        if (list == null) {
            return Optional.empty();
        }
        try {
            InputStream loaded = new FileInputStream(list);
            Files.delete(Path.of(list));
            return Optional.of(new ClassArchive(Path.of(System.getProperty("pgcmp.archive")), loaded));
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    /** Does nothing unless servers were compared, and never fails. */
    void save() {
        try (loaded) {
            String classes = new String(loaded.readAllBytes(), UTF_8);
            if (Stream.of(Result.class, ResultSet.class)
                    .allMatch(type -> classes.contains(type.getName().replace('.', '/')))) {
                save(classes.substring(0, classes.lastIndexOf('\n')));
                removeOldest();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            // Without an archive the next run merely starts later.
        }
    }

    private void save(String classes) throws IOException, InterruptedException {
        List<String> lines = new ArrayList<>(List.of(classes));
        try (ZipFile zip = new ZipFile(jar)) {
            zip.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.matches(ALWAYS))
                    .forEach(name -> lines.add(name.replace(".class", "")));
        }
        Path list = Files.createTempFile(archive.getParent(), null, ".list");
        Path draft = Path.of(list + ".jsa");
        try {
            Files.write(list, lines);
            if (!dump(list, draft)) {
                Files.deleteIfExists(draft);
                Files.createFile(draft); // An empty archive tells the launcher not to ask again.
            }
            draft.toFile().setWritable(true);
            try (FileOutputStream written = new FileOutputStream(draft.toFile(), true)) {
                written.getFD().sync(); // Java crashes on an archive that a power cut has torn.
            }
            Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(list);
            Files.deleteIfExists(draft);
        }
    }

    private boolean dump(Path list, Path draft) throws IOException, InterruptedException {
        Process java = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-Xshare:dump",
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        "-Xmx" + Runtime.getRuntime().maxMemory(), // It decides the size of pointers.
                        "-XX:SharedClassListFile=" + list,
                        "-XX:SharedArchiveFile=" + draft,
                        "-cp",
                        jar)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
        try {
            return java.waitFor(MAX_SECONDS, TimeUnit.SECONDS) && java.exitValue() == 0;
        } finally {
            java.destroyForcibly().onExit().join();
        }
    }

    private void removeOldest() throws IOException {
        try (Stream<Path> files = Files.list(archive.getParent())) {
            files.map(Path::toFile)
                    .sorted(Comparator.comparingLong(File::lastModified).reversed())
                    .skip(MAX_FILES)
                    .forEach(File::delete);
        }
    }
}
