package io.pgcmp;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.GeneralCodingRules;
import java.util.List;
import org.junit.jupiter.api.Test;

class PackagesTest {
    private static final List<String> LEFT_TO_RIGHT = List.of(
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
            "check",
            "scan",
            "settle",
            "report",
            "run",
            "repair",
            "audit",
            "");

    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/testdata"))
            .importPackages("io.pgcmp");

    private static int place(String packageName) {
        String stage = packageName.matches("io\\.pgcmp\\.(audit|repair)")
                ? "model"
                : packageName.replaceFirst("^io\\.pgcmp(?:\\.internal)?\\.?(\\w*).*", "$1");
        assertThat(LEFT_TO_RIGHT).contains(stage);
        return LEFT_TO_RIGHT.indexOf(stage);
    }

    @Test
    void noPackageUsesOneToItsRight() {
        assertThat(LIBRARY.stream().flatMap(each -> each.getDirectDependenciesFromSelf().stream()))
                .filteredOn(use -> use.getTargetClass().getPackageName().startsWith("io.pgcmp"))
                .isNotEmpty()
                .allMatch(use -> place(use.getTargetClass().getPackageName())
                        <= place(use.getOriginClass().getPackageName()));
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
