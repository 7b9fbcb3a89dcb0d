package dev.tenon.deploy;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.tenon");

  private static final String KAFKA = "org.apache.kafka..";
  private static final String VERTX = "io.vertx..";
  private static final String NETTY = "io.netty..";
  private static final String ANTLR = "org.antlr..";
  private static final String CHRONICLE = "net.openhft..";

  @Test
  void ingestAndQueryMeetOnlyInRollupAndDeploy() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("rollup")
        .definedBy("dev.tenon.rollup..")
        .layer("ingest")
        .definedBy("dev.tenon.ingest..")
        .layer("query")
        .definedBy("dev.tenon.query..")
        .layer("deploy")
        .definedBy("dev.tenon.deploy..")
        .whereLayer("deploy")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("ingest")
        .mayOnlyBeAccessedByLayers("deploy")
        .whereLayer("query")
        .mayOnlyBeAccessedByLayers("deploy")
        .check(CLASSES);
  }

  @Test
  void packagesFormNoCycles() {
    slices().matching("dev.tenon.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void rollupKnowsNothingOfKafkaHttpOrSqlText() {
    forbid("dev.tenon.rollup..", KAFKA, VERTX, NETTY, "java.net.http..", ANTLR);
  }

  @Test
  void ingestKnowsNothingOfRoutesOrSqlText() {
    forbid("dev.tenon.ingest..", VERTX, ANTLR, CHRONICLE);
  }

  @Test
  void queryKnowsNothingOfWhereRecordsComeFromOrRowsAreKept() {
    forbid("dev.tenon.query..", KAFKA, CHRONICLE, "dev.tenon.rollup.store..");
  }

  @Test
  void noPackageIsADrawerForOddsAndEnds() {
    noClasses().should().resideInAnyPackage("..common..", "..util..", "..utils..").check(CLASSES);
  }

  private static void forbid(String from, String... packages) {
    noClasses()
        .that()
        .resideInAPackage(from)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages)
        .check(CLASSES);
  }
}
