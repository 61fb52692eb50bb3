package io.pgcmp;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.GeneralCodingRules;
import io.pgcmp.model.Options;
import io.pgcmp.model.Request;
import io.pgcmp.repair.RepairOptions;
import io.pgcmp.testdata.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md. Those about SQL, text and the command line are checked in the sources. */
class ArchitectureTest {
    private static final List<String> LOW_TO_HIGH = List.of(
            "text",
            "model",
            "concurrent",
            "io",
            "libpq",
            "sql",
            "catalog",
            "replication",
            "plan",
            "recheck",
            "schema",
            "check",
            "scan",
            "settle",
            "report",
            "run",
            "repair",
            "watch",
            "cutover",
            "audit",
            "");

    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/testdata"))
            .importPackages("io.pgcmp");

    /** The main sources of the library and the command line, by path. */
    private static final Map<String, String> SOURCES = new TreeMap<>();

    static {
        for (String module : List.of("compare-core", "compare-cli")) {
            Unchecked.run(() -> {
                try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
                    for (Path file : files.filter(Files::isRegularFile).toList()) {
                        SOURCES.put(file.toString(), Files.readString(file));
                    }
                }
            });
        }
    }

    private static List<String> filesWith(String regex) {
        Pattern pattern = Pattern.compile(regex);
        return SOURCES.keySet().stream()
                .filter(file -> pattern.matcher(SOURCES.get(file)).find())
                .toList();
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith("io.pgcmp.internal");
    }

    private static int place(JavaClass type) {
        String name = type.getPackageName();
        String stage = isInternal(type) ? name.split("\\.", -1)[3] : name.equals("io.pgcmp") ? "" : "model";
        assertThat(LOW_TO_HIGH).contains(stage);
        return LOW_TO_HIGH.indexOf(stage);
    }

    @Test
    void noPackageUsesAHigherOne() {
        assertThat(LIBRARY.stream()
                        .flatMap(each -> each.getDirectDependenciesFromSelf().stream())
                        .filter(use -> use.getTargetClass().getPackageName().startsWith("io.pgcmp"))
                        .filter(use -> place(use.getTargetClass()) > place(use.getOriginClass()))
                        .map(use -> use.getDescription()))
                .isEmpty();
    }

    @Test
    void onlyPlannersAndEntryPointsSeeTheRequest() {
        Set<String> request = Set.of(Request.class.getName(), Options.class.getName(), RepairOptions.class.getName());
        assertThat(LIBRARY.stream()
                        .filter(ArchitectureTest::isInternal)
                        .filter(each -> each.getDirectDependenciesFromSelf().stream()
                                .anyMatch(use ->
                                        request.contains(use.getTargetClass().getName())))
                        .map(each -> each.getName().replaceFirst("\\$.*", "")))
                .isNotEmpty()
                .allMatch(name -> name.matches(".*(Planner|Run|Runner|Settings|\\.audit\\.config\\..*)"));
    }

    /** The exceptions are other programs' errors that have no code or field: one of the server's, and one of picocli's. */
    @Test
    void nothingBranchesOnTheTextOfAMessageOrNote() {
        String text = "\\b(getMessage|serverMessage|describe|error|detail|hint|notes|schema|text)\\(\\)\\)?\\s*";
        String test = "\\.(contains|startsWith|endsWith|matches|replaceFirst|replaceAll)\\(";
        assertThat(filesWith(text + test))
                .allMatch(file -> file.matches(".*/(Session|SqlStates|ArgumentErrors)\\.java"));
        assertThat("failure.getMessage()\n    .startsWith(").containsPattern(text + test);
    }

    @Test
    void onlyThePoolStartsThreads() {
        assertThat(
                        filesWith(
                                "new Thread\\(|Executors\\.|ExecutorService|ThreadPoolExecutor|Async\\(|new Timer\\(|parallelStream\\(|\\)\\s*\\.parallel\\(\\)"))
                .filteredOn(file -> file.contains("compare-core"))
                .singleElement()
                .asString()
                .endsWith("/WorkerPool.java");
    }

    @Test
    void onlyReplicationReadsSubscriptionsAndSlots() {
        assertThat(
                        filesWith(
                                "(FROM|JOIN|,) (pg_catalog\\.)?(pg_(stat_)?(subscription|publication|replication)|pglogical\\.)"))
                .isNotEmpty()
                .allMatch(file -> file.contains("/internal/replication/"));
    }

    @Test
    void theCommandLineUsesOnlyTheApi() {
        assertThat(filesWith("io\\.pgcmp\\.internal")).isNotEmpty().noneMatch(file -> file.contains("compare-cli"));
    }

    @Test
    void theApiIsSmallAndShowsNothingInternal() {
        List<JavaClass> api = LIBRARY.stream()
                .filter(each -> !isInternal(each) && each.getModifiers().contains(JavaModifier.PUBLIC))
                .toList();
        assertThat(api).filteredOn(JavaClass::isTopLevelClass).hasSizeBetween(20, 40);
        assertThat(api.stream()
                        .flatMap(each -> each.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .filter(member ->
                                member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal))
                        .map(member -> member.getFullName()))
                .isEmpty();
    }

    @Test
    void noTypeNameIsUsedTwice() {
        Pattern declaration = Pattern.compile("(?m)^ *(?:[a-z-]+ )*(?:class|record|enum|interface) ([A-Z]\\w*)");
        Map<String, List<String>> declared = SOURCES.values().stream()
                .flatMap(source -> declaration.matcher(source).results().map(found -> found.group(1)))
                .collect(groupingBy(name -> name));
        assertThat(declared).containsKey("Pgcmp");
        assertThat(declared.values().stream().filter(names -> names.size() > 1)).isEmpty();
    }

    @Test
    void theLibraryNeitherPrintsNorExits() {
        GeneralCodingRules.NO_CLASSES_SHOULD_ACCESS_STANDARD_STREAMS.check(LIBRARY);
        noClasses()
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .check(LIBRARY);
    }

    /** The other methods read through sun.misc.Unsafe, of which Java warns from version 24 on. */
    @Test
    void hashesReadTheirInputThroughAnAccess() {
        assertThat(LIBRARY.stream().flatMap(each -> each.getMethodCallsFromSelf().stream()))
                .filteredOn(call -> call.getTargetOwner().getPackageName().equals("net.openhft.hashing"))
                .isNotEmpty()
                .noneMatch(call -> call.getName().matches("hash\\w+s"));
    }
}
