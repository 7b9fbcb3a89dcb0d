package dev.tenon.rollup.function;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.rollup.expression.ScalarFunction;
import dev.tenon.rollup.expression.Signature;
import dev.tenon.rollup.merge.MergeFunctions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The page's prose is written by hand; the table under each family's heading comes from here. */
class FunctionsPageTest {
  private static final Path PAGE = Path.of("../docs/functions.md");

  @Test
  void theTablesListTheRegistries() throws IOException {
    String page = Files.readString(PAGE);
    String current =
        withTable(
            page,
            "Merge functions",
            MergeFunctions.ALL.stream()
                .map(function -> row(function.signature(), function.description())));
    for (ScalarFunctions.Family family : ScalarFunctions.FAMILIES) {
      current =
          withTable(
              current, family.subject(), family.functions().stream().map(FunctionsPageTest::row));
    }
    if (Boolean.getBoolean("docs.update")) {
      Files.writeString(PAGE, current);
    }
    assertThat(Files.readString(PAGE))
        .as("run this test with -Ddocs.update=true")
        .isEqualTo(current);
  }

  private static String withTable(String page, String heading, Stream<String> rows) {
    String start = "\n## " + heading + "\n\n| Function | Result |\n|---|---|\n";
    assertThat(page).contains(start);
    return page.replaceFirst(
        Pattern.quote(start) + "(\\|.*\n)*",
        Matcher.quoteReplacement(start + rows.collect(Collectors.joining())));
  }

  private static String row(ScalarFunction function) {
    boolean varies = function.traits().contains(ScalarFunction.Trait.VOLATILE);
    return row(function.signature(), function.description() + (varies ? " Volatile." : ""));
  }

  private static String row(Signature signature, String description) {
    return "| `" + signature.text() + "` | " + description.replace("|", "\\|") + " |\n";
  }
}
