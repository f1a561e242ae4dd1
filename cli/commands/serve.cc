#include "absl/strings/str_cat.h"
#include "cli/command.h"
#include "cli/interruption.h"
#include "cli/logging.h"
#include "server/data_folder/folder_check.h"
#include "server/data_folder/folder_claim.h"
#include "server/grpc/server.h"
#include "server/http/http_server.h"

namespace hailstone::cli {
namespace {

struct ServeSettings {
  GrpcServerOptions grpc;
  std::optional<Address> http;
  Policy policy;
};

absl::StatusOr<std::chrono::milliseconds> DurationOfAtLeast(const Arguments& arguments,
                                                            const std::string& name, int seconds) {
  ASSIGN_OR_RETURN(const std::chrono::milliseconds duration, arguments.Duration(name));
  if (duration >= std::chrono::seconds(seconds)) return duration;
  return arguments.Refuse(name, absl::StrCat("must be at least ", seconds, "s"));
}

absl::StatusOr<TlsOptions> ParseTlsOptions(const Arguments& arguments) {
  if (arguments.Has("--tls-certificate") != arguments.Has("--tls-key") ||
      (arguments.Has("--tls-authority") && !arguments.Has("--tls-certificate"))) {
    return absl::InvalidArgumentError(
        "your own certificate needs both --tls-certificate and --tls-key");
  }
  ASSIGN_OR_RETURN(const auto lifetime, DurationOfAtLeast(arguments, "--tls-lifetime", 5));
  return TlsOptions{.certificate = arguments.Text("--tls-certificate"),
                    .key = arguments.Text("--tls-key"),
                    .authority = arguments.Text("--tls-authority"),
                    .lifetime = std::chrono::ceil<std::chrono::seconds>(lifetime)};
}

absl::StatusOr<ServeSettings> ParseServeSettings(const Arguments& arguments) {
  ServeSettings settings;
  ASSIGN_OR_RETURN(settings.grpc.folder.root, arguments.DataFolder());
  ASSIGN_OR_RETURN(settings.grpc.listen,
                   arguments.Named("--listen", ParseAddress(arguments.Text("--listen"))));
  if (arguments.Has("--advertise")) {
    ASSIGN_OR_RETURN(
        settings.grpc.advertise,
        arguments.Named("--advertise", ParseRemoteAddress(arguments.Text("--advertise"))));
  }
  if (arguments.Text("--http") != "off") {
    ASSIGN_OR_RETURN(settings.http,
                     arguments.Named("--http", ParseAddress(arguments.Text("--http"))));
  }
  if (settings.grpc.advertise && !settings.grpc.advertise->IsLoopback() &&
      !arguments.Has("--listen")) {
    Warn("other machines cannot reach the advertised address without `--listen 0.0.0.0:7427`");
  }
  ASSIGN_OR_RETURN(settings.grpc.tls, ParseTlsOptions(arguments));
  ASSIGN_OR_RETURN(const auto timeout, DurationOfAtLeast(arguments, "--lease-timeout", 1));
  ASSIGN_OR_RETURN(const auto length, DurationOfAtLeast(arguments, "--lease-length", 1));
  settings.policy.lease_timeout_ms = timeout.count();
  settings.policy.lease_target_ms = length.count();
  return settings;
}

// Null if there is none.
absl::StatusOr<std::unique_ptr<HttpServer>> StartDashboard(const Arguments& arguments,
                                                           const ServeSettings& settings) {
  if (!settings.http) return nullptr;
  Address address = *settings.http;
  auto dashboard = HttpServer::Start(settings.grpc.folder.Ledger(), address.host, address.port);
  if (dashboard.ok()) {
    address.port = static_cast<uint16_t>((*dashboard)->port());
    Notice("the dashboard is at http://" + address.ToString() + "/");
  } else if (!arguments.Has("--http")) {
    Warn(absl::StrCat("serving without a dashboard: ", dashboard.status().message()));
    return nullptr;
  }
  return dashboard;
}

absl::Status Serve(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const ServeSettings settings, ParseServeSettings(arguments));
  const DataFolder& folder = settings.grpc.folder;
  os::IgnoreBrokenPipes();
  Interruption interruption;
  ASSIGN_OR_RETURN(FolderClaim claim, FolderClaim::Take(folder));
  RETURN_IF_ERROR(PrepareDataFolder(folder, AccessMode::kServe));
  CoordinatorOptions options;
  options.ledger = folder.Ledger();
  options.policy = settings.policy;
  ASSIGN_OR_RETURN(const auto coordinator, Coordinator::Open(options));
  ASSIGN_OR_RETURN(const auto server, GrpcServer::Start(*coordinator, settings.grpc));
  ASSIGN_OR_RETURN(const auto dashboard, StartDashboard(arguments, settings));
  RETURN_IF_ERROR(KeyFolder(folder).RecordEndpoint(server->endpoint()));
  RETURN_IF_ERROR(claim.Announce(FolderClaim::Purpose::kServe));

  Notice(absl::StrCat("serving ", folder.root.string(), " on ",
                      Address{settings.grpc.listen.host, server->port()}.ToString(),
                      "; join strings point at ", server->endpoint().address.ToString()));
  if (interruption.AwaitStop() == os::Signal::kInterrupt)
    return absl::CancelledError("interrupted");
  Notice("stopping");
  return absl::OkStatus();
}

}  // namespace

Command ServeCommand() {
  return {
      .name = "serve",
      .summary = "Run the coordinator",
      .details =
          "It makes its own certificate authority and renews its certificate by itself. "
          "Workers outlast a restart, so it can be stopped at any moment.",
      .examples = {"serve", "serve --listen 0.0.0.0:7427 --advertise example.org:7427"},
      .options = {{"--listen", "HOST:PORT", "Where workers connect", kDefaultListenAddress},
                  {"--http", "HOST:PORT", "Where the read-only dashboard is served, or off",
                   "127.0.0.1:7428"},
                  {"--advertise", "HOST:PORT",
                   "The address in join strings (default: where it listens)"},
                  {"--lease-timeout", "DURATION", "How long a silent worker keeps its work", "5m"},
                  {"--lease-length", "DURATION", "How much work a device is given at a time", "1m"},
                  {"--tls-certificate", "FILE", "Your own certificate chain, in PEM"},
                  {"--tls-key", "FILE", "Its private key, in PEM"},
                  {"--tls-authority", "FILE",
                   "Its root certificate, if workers' systems do not trust it already"},
                  {"--tls-lifetime", "DURATION",
                   "How long each certificate that the coordinator issues itself lasts", "365d"}},
      .run = Serve};
}

}  // namespace hailstone::cli
