package dev.tenon.benchmarks.harness;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** The first release, built once from this repository's history into the user's cache folder. */
public final class FirstRelease {
  private static final String COMMIT = "7a0dbbeba13282003fa1c0a87058de56cfec5fa1";

  private FirstRelease() {}

  public static Path launcher() throws IOException, InterruptedException {
    String cache =
        Objects.requireNonNullElse(
            System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
    Path copy = Path.of(cache, "tenon-released", COMMIT);
    Path launcher = copy.resolve("tenon");
    if (!Files.isExecutable(launcher)) {
      Path archive = Files.createDirectories(copy).resolve("sources.tar");
      run("git", "archive", "--output", archive.toString(), COMMIT);
      run("tar", "-xf", archive.toString(), "-C", copy.toString());
      Files.delete(archive);
    }
    // The launcher builds when it is first run, which must not be timed.
    run(launcher.toString(), "--version");
    return launcher;
  }

  private static void run(String... command) throws IOException, InterruptedException {
    var builder = new ProcessBuilder(command);
    if (builder.redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT).start().waitFor()
        != 0) {
      throw new BenchmarkFailure(
          String.join(" ", command)
              + " failed. Fetch the whole history, or name the release's launcher with --release.");
    }
  }
}
