package org.favorgrid.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md. */
class ModuleRulesTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("org.favorgrid");

    /** What each module may use besides {@code base} and {@code protocol}. The command line may use them all. */
    private static final Map<String, List<String>> ALLOWED = Map.ofEntries(
            entry("identity", List.of()),
            entry("store", List.of()),
            entry("replication", List.of()),
            entry("transport", List.of("identity")),
            entry("jobspec", List.of("store")),
            entry("software", List.of("store")),
            entry("broker", List.of("transport", "store", "jobspec", "software", "replication")),
            entry("peer", List.of("identity", "transport", "store")),
            entry("worker", List.of("identity", "transport", "store")),
            entry("cluster", List.of("identity", "transport", "store", "worker")),
            entry(
                    "client",
                    List.of(
                            "identity",
                            "transport",
                            "store",
                            "jobspec",
                            "software",
                            "replication",
                            "broker",
                            "peer",
                            "worker",
                            "spool")),
            entry(
                    "spool",
                    List.of(
                            "identity",
                            "transport",
                            "store",
                            "jobspec",
                            "software",
                            "replication",
                            "broker",
                            "peer",
                            "worker")),
            entry("web", List.of("identity", "transport", "store", "peer")),
            entry("doctor", List.of("identity", "transport", "store", "peer", "worker", "web")),
            entry("simulator", List.of("replication", "broker", "peer", "worker", "cluster")));

    @Test
    void modulesUseOnlyThoseBelowThem() {
        var rule = layeredArchitecture().consideringOnlyDependenciesInLayers();
        for (String module : with(ALLOWED.keySet(), "base", "protocol", "cli")) {
            rule = rule.layer(module).definedBy("org.favorgrid." + module + "..");
        }
        for (var module : ALLOWED.entrySet()) {
            rule = rule.whereLayer(module.getKey()).mayOnlyAccessLayers(with(module.getValue(), "base", "protocol"));
        }
        rule.whereLayer("base")
                .mayNotAccessAnyLayer()
                .whereLayer("protocol")
                .mayOnlyAccessLayers("base")
                .check(PRODUCT);
    }

    @Test
    void noPackageIsInACycle() {
        slices().matching("org.favorgrid.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void noTwoTopLevelClassesShareAName() {
        assertThat(PRODUCT.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void decisionsUseNoFilesSocketsThreadsOrClocks() {
        var decisions = noClasses()
                .that()
                .resideInAnyPackage(
                        "..favorgrid.base",
                        "..favorgrid.protocol..",
                        "..favorgrid.replication..",
                        "..favorgrid.*.core..",
                        "..worker.owner..",
                        "..peer.ledger..",
                        "..peer.overlay..",
                        "..peer.sharing..",
                        "..peer.view..",
                        "..broker.stream.flow..",
                        "..jobspec.shell..");
        decisions
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.io..",
                        "java.nio.file..",
                        "java.net..",
                        "java.sql..",
                        "java.time..",
                        "java.util.concurrent..",
                        "..favorgrid.base.loop..",
                        "..favorgrid.identity..",
                        "..favorgrid.store..",
                        "..favorgrid.transport..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Random.class)
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PRODUCT.stream().map(type -> type.getPackage()).distinct())
                .allSatisfy(each -> assertThat(each.isAnnotatedWith(NullMarked.class))
                        .as(each.getName())
                        .isTrue());
    }

    private static String[] with(Collection<String> modules, String... more) {
        return Stream.concat(modules.stream(), Stream.of(more)).toArray(String[]::new);
    }
}
