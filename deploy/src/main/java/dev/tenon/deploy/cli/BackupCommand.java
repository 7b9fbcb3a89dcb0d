package dev.tenon.deploy.cli;

import dev.tenon.deploy.daemon.FileFailure;
import dev.tenon.rollup.error.ErrorCode;
import dev.tenon.rollup.error.TenonException;
import dev.tenon.rollup.json.Json;
import dev.tenon.rollup.value.Document;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    customSynopsis = "tenon backup [URL] FILE",
    description = "Copies a running daemon's rows, definitions and input positions to a file.",
    footer = "%nA backup holds no topics, not even those of the embedded broker.")
final class BackupCommand extends Printing {
  private static final String DEFAULT_URL = "http://127.0.0.1:8088";
  private static final int MOST_ERROR_BYTES = 1 << 16;

  @Parameters(
      arity = "1..2",
      paramLabel = "[URL] FILE",
      hideParamSyntax = true,
      description = "The daemon (" + DEFAULT_URL + ") and the file to write.")
  private List<String> arguments = new ArrayList<>();

  @Override
  int run(PrintWriter out, PrintWriter err) throws IOException, InterruptedException {
    String last = arguments.get(arguments.size() - 1);
    if (last.contains("://")) {
      throw new TenonException(ErrorCode.INVALID_ARGUMENT, "Name the file to write after the URL.");
    }
    Path file = Path.of(last);
    try (InputStream backup = fetch(arguments.size() == 2 ? arguments.get(0) : DEFAULT_URL)) {
      out.printf("Wrote %d bytes to %s.%n", save(backup, file), file);
    }
    out.println(
        "It holds rows, definitions and input positions, but no topics, not even the embedded broker's.");
    return ExitCode.OK;
  }

  private static InputStream fetch(String url) throws InterruptedException {
    HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();
    try {
      HttpResponse<InputStream> reply =
          client.send(request(url), HttpResponse.BodyHandlers.ofInputStream());
      if (reply.statusCode() == 200) {
        return reply.body();
      }
      try (InputStream body = reply.body()) {
        throw new TenonException(
            ErrorCode.STORAGE_UNAVAILABLE,
            "%s answered %d. %s"
                .formatted(url, reply.statusCode(), message(body.readNBytes(MOST_ERROR_BYTES))));
      }
    } catch (IOException e) {
      String reason = e instanceof ConnectException ? "no connection" : e.getMessage();
      throw new TenonException(
          ErrorCode.NOT_READY,
          "Cannot reach %s (%s). Is the daemon running?".formatted(url, reason),
          e);
    }
  }

  private static HttpRequest request(String url) {
    String base = (url.contains("://") ? url : "http://" + url).replaceFirst("/$", "");
    try {
      return HttpRequest.newBuilder(URI.create(base + "/v1/backup"))
          .timeout(Duration.ofMinutes(10))
          .build();
    } catch (IllegalArgumentException e) {
      throw new TenonException(
          ErrorCode.INVALID_ARGUMENT, url + " is not a URL such as " + DEFAULT_URL + ".", e);
    }
  }

  private static String message(byte[] body) {
    String foreign = "Is it a Tenon daemon?";
    try {
      return Json.parse(body) instanceof Document reply
              && reply.get("error") instanceof Document error
          ? error.get("message").toString()
          : foreign;
    } catch (TenonException notJson) {
      return foreign;
    }
  }

  /** The file appears whole or not at all, so a failure leaves an earlier backup as it was. */
  private static long save(InputStream backup, Path file) throws IOException {
    Path partial = null;
    try {
      Path folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
      partial = Files.createTempFile(folder, "tenon-backup-", ".partial");
      long bytes;
      try (FileChannel channel = FileChannel.open(partial, StandardOpenOption.WRITE)) {
        bytes = backup.transferTo(Channels.newOutputStream(channel));
        channel.force(true);
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
      return bytes;
    } catch (IOException e) {
      throw FileFailure.of("copy the backup to", file, e);
    } finally {
      if (partial != null) {
        Files.deleteIfExists(partial);
      }
    }
  }
}
