#include "server/http/site.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "server/http/json_views.h"
#include "server/http/metrics.h"
#include "server/http/overview.h"

namespace hailstone {

// Defined by hailstone_embed.
std::string_view DashboardFile(std::string_view name);

namespace {

absl::StatusOr<std::string> RenderHealth(OperatorApi& api) {
  RETURN_IF_ERROR(api.GetStatus({}).status());
  return "ok\n";
}

absl::StatusOr<std::string> RenderStatus(OperatorApi& api) {
  ASSIGN_OR_RETURN(const v1::StatusResponse status, api.GetStatus({}));
  return StatusJson(status);
}

absl::StatusOr<std::string> RenderDashboard(OperatorApi& api) {
  ASSIGN_OR_RETURN(const Overview overview, ReadOverview(api));
  return DashboardJson(overview);
}

absl::StatusOr<std::string> RenderMetrics(OperatorApi& api) {
  ASSIGN_OR_RETURN(const v1::StatusResponse status, api.GetStatus({}));
  ASSIGN_OR_RETURN(const std::vector<v1::Worker> workers, ReadLeadingWorkers(api));
  return MetricsText(status, workers);
}

struct LiveRoute {
  std::string_view path;
  const char* content_type;
  absl::StatusOr<std::string> (*render)(OperatorApi&);
};

constexpr LiveRoute kLiveRoutes[] = {
    {"/healthz", "text/plain; charset=utf-8", RenderHealth},
    {"/api/status", "application/json", RenderStatus},
    {"/api/dashboard", "application/json", RenderDashboard},
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", RenderMetrics},
};

Page RenderRoute(const LiveRoute& route, OperatorApi& api) {
  absl::StatusOr<std::string> body = route.render(api);
  if (body.ok()) return {.content_type = route.content_type, .body = *std::move(body)};
  // The cause names a path on this host, which is not for visitors.
  spdlog::warn("cannot answer {}: {}", route.path, std::string(body.status().message()));
  return PlainPage(503, "the ledger cannot be read");
}

Page StaticPage(const std::string& path) {
  const std::string name = path == "/" ? "/index.html" : path;
  const std::string_view body = name == "/chart.min.js" ? DashboardFile("chart.min.js")
                                                        : DashboardFile("http/dashboard" + name);
  if (body.empty()) return PlainPage(404, "not found");
  const std::filesystem::path extension = std::filesystem::path(name).extension();
  const std::string type = extension == ".html"  ? "text/html"
                           : extension == ".css" ? "text/css"
                           : extension == ".svg" ? "image/svg+xml"
                                                 : "text/javascript";
  return {.content_type = type + "; charset=utf-8", .body = std::string(body)};
}

}  // namespace

Page PlainPage(int status, const std::string& line) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = line + "\n"};
}

Page Site::Get(const std::string& path) {
  using Clock = std::chrono::steady_clock;
  const LiveRoute* route = std::ranges::find(kLiveRoutes, path, &LiveRoute::path);
  if (route == std::end(kLiveRoutes)) return StaticPage(path);
  const std::lock_guard lock(mutex_);
  CachedPage& cached = cache_[path];
  if (const Clock::time_point start = Clock::now(); start >= cached.fresh_until) {
    cached.page = RenderRoute(*route, *api_);
    cached.fresh_until =
        start + std::max<Clock::duration>(std::chrono::seconds(1), 10 * (Clock::now() - start));
  }
  return cached.page;
}

}  // namespace hailstone
