package io.pgcmp;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ApiTest {
    private static final List<Class<?>> API = new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    .withImportOption(location -> !location.contains("/internal/"))
                    .importPackages("io.pgcmp")
                    .stream()
                    .filter(type -> !type.getName().matches("io\\.pgcmp\\.(testdata|cli)\\..*"))
                    .<Class<?>>map(JavaClass::reflect)
                    .filter(type -> Modifier.isPublic(type.getModifiers()))
                    .toList();

    @Test
    void theApiIsSmall() {
        assertThat(API)
                .filteredOn(type -> !type.isMemberClass())
                .contains(Pgcmp.class)
                .hasSizeLessThanOrEqualTo(30);
    }

    @Test
    void noSignatureNamesAnInternalType() {
        assertThat(API.stream().flatMap(ApiTest::signatures))
                .isNotEmpty()
                .filteredOn(signature -> signature.contains("io.pgcmp.internal."))
                .isEmpty();
    }

    private static Stream<String> signatures(Class<?> type) {
        return Stream.of(
                        Stream.of(type.getMethods()).map(Executable::toGenericString),
                        Stream.of(type.getConstructors()).map(Executable::toGenericString),
                        Stream.of(type.getFields()).map(Field::toGenericString),
                        Stream.of(type.getGenericInterfaces()).map(Type::getTypeName))
                .flatMap(signatures -> signatures);
    }
}
