package io.pgcmp.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.type.LogicalType;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.pgcmp.testdata.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubernetesIT {
    private static final Path MANIFESTS = Path.of("../deploy/kubernetes");

    private static final Map<String, Class<?>> KINDS = Map.of(
            "apps/v1 Deployment",
            Deployment.class,
            "batch/v1 Job",
            Job.class,
            "batch/v1 CronJob",
            CronJob.class,
            "v1 ConfigMap",
            ConfigMap.class,
            "v1 PersistentVolumeClaim",
            PersistentVolumeClaim.class,
            "v1 Secret",
            Secret.class);

    /** By themselves the model's classes keep unknown fields, and Jackson turns one kind of scalar into another. */
    private static final ObjectMapper STRICT = YAMLMapper.builder()
            .annotationIntrospector(new JacksonAnnotationIntrospector() {
                @Override
                public Boolean hasAnySetter(Annotated member) {
                    return false;
                }
            })
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
            .withCoercionConfig(
                    LogicalType.Textual,
                    text -> text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                            .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail))
            .build();

    @Test
    void everyManifestFitsTheSchema() throws IOException {
        try (Stream<Path> files = Files.list(MANIFESTS)) {
            for (Path file : files.toList()) {
                assertThat(read(Files.readString(file))).isNotEmpty();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"completionMode, completionsMode", "secretKeyRef, secretRef", "'\"4\"', 4", "batch/v1, batch/v2"})
    void aMistakeDoesNot(String right, String wrong) throws IOException {
        String text = Files.readString(MANIFESTS.resolve("shards-job.yaml")).replace(right, wrong);
        assertThatThrownBy(() -> read(text)).hasMessageContaining(wrong);
    }

    /** Most ReadWriteMany volumes ignore fsGroup. */
    @Test
    void aJobGivesTheSharedVolumeToTheShardsUser() throws IOException {
        Job volume = (Job)
                read(Files.readString(MANIFESTS.resolve("shards-job.yaml"))).get(1);
        var shards = job("shards-job.yaml").getSpec().getTemplate().getSpec();
        String owner = shards.getSecurityContext().getRunAsUser() + ":"
                + shards.getSecurityContext().getRunAsGroup();
        assertThat(shards.getVolumes())
                .containsAll(volume.getSpec().getTemplate().getSpec().getVolumes());
        assertThat(container(volume).getCommand())
                .containsExactly(
                        "chown",
                        owner,
                        container(volume).getVolumeMounts().get(0).getMountPath());
    }

    @Test
    void theJobsCommandsCompareAndMerge(@TempDir Path directory) throws IOException {
        Job shards = job("shards-job.yaml");
        assertThat(shards.getSpec().getCompletionMode()).isEqualTo("Indexed");
        try (Sides sides = Sides.create()) {
            sides.both("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t SELECT generate_series(1, 100)");
            sides.side2().execute("DELETE FROM t WHERE id = 7");
            Shell shell = Installed.in(directory).shell(directory, sides);
            container(shards).getEnv().stream()
                    .filter(variable -> variable.getValue() != null)
                    .forEach(variable -> shell.with(Map.of(variable.getName(), variable.getValue())));
            shell.with(Map.of("RUN", "first"));
            for (int index = 0; index < shards.getSpec().getCompletions(); index++) {
                shell.with(Map.of("JOB_COMPLETION_INDEX", Integer.toString(index)));
                shell.run(commandLine(shards)).quiet(0);
            }
            String merge = commandLine(job("merge-job.yaml"));
            assertThat(shell.run(merge).quiet(1))
                    .contains("100 rows on side 1 and 99 on")
                    .endsWith("\ndifferent: 1 missing\n");
            assertThat(shell.run(merge).exit()).as("merging the same run again").isEqualTo(2);

            shell.run("RUN=second " + commandLine(shards)).quiet(0);
            assertThat(shell.run(merge).failure()).contains("1 of 4");

            shell.run("PGCMP_DSN2=nonsense " + commandLine(shards)).failure();
            shell.run(merge).failure();
        }
    }

    private static List<Object> read(String yaml) throws IOException {
        List<Object> objects = new ArrayList<>();
        for (JsonNode document :
                STRICT.readerFor(JsonNode.class).<JsonNode>readValues(yaml).readAll()) {
            String kind = document.path("apiVersion").asText() + " "
                    + document.path("kind").asText();
            assertThat(KINDS).containsKey(kind);
            objects.add(STRICT.treeToValue(document, KINDS.get(kind)));
        }
        return objects;
    }

    private static Job job(String file) throws IOException {
        List<Object> objects = read(Files.readString(MANIFESTS.resolve(file)));
        return (Job) objects.get(objects.size() - 1);
    }

    private static Container container(Job job) {
        return job.getSpec().getTemplate().getSpec().getContainers().get(0);
    }

    private static String commandLine(Job job) {
        return Stream.concat(container(job).getCommand().stream(), container(job).getArgs().stream())
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(joining(" "));
    }
}
