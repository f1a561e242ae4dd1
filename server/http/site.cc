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

constexpr char kHealthPath[] = "/healthz";

// The status of every campaign costs more as they grow in number, so this asks for the first's.
absl::StatusOr<std::string> RenderHealth(OperatorApi& api) {
  v1::StatusRequest request;
  request.set_campaign_id(1);
  const absl::Status read = api.GetStatus(request).status();
  const bool has_no_campaign = absl::IsInvalidArgument(read);
  if (!has_no_campaign) RETURN_IF_ERROR(read);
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
    {kHealthPath, "text/plain; charset=utf-8", RenderHealth},
    {"/api/status", "application/json", RenderStatus},
    {"/api/dashboard", "application/json", RenderDashboard},
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", RenderMetrics},
};

const LiveRoute* FindLiveRoute(const std::string& path) {
  const LiveRoute* route = std::ranges::find(kLiveRoutes, path, &LiveRoute::path);
  return route == std::end(kLiveRoutes) ? nullptr : route;
}

SharedPage RenderRoute(const LiveRoute& route, OperatorApi& api) {
  absl::StatusOr<std::string> body;
  try {
    body = route.render(api);
  } catch (const std::exception& error) {
    // No page is worth the coordinator's life.
    body = absl::InternalError(error.what());
  }
  if (body.ok()) return std::make_shared<Page>(Page{200, route.content_type, *std::move(body)});
  // The cause names a path on this host, which is not for visitors.
  spdlog::warn("cannot answer {}: {}", route.path, std::string(body.status().message()));
  return PlainPage(503, "the ledger cannot be read");
}

PageCache::Builder BuilderOn(OperatorApi& api) {
  return [&api](const std::string& path) { return RenderRoute(*FindLiveRoute(path), api); };
}

}  // namespace

Site::Site(std::unique_ptr<OperatorApi> reader, std::unique_ptr<OperatorApi> health_reader)
    : reader_(std::move(reader)),
      health_reader_(std::move(health_reader)),
      live_pages_(BuilderOn(*reader_)),
      health_(BuilderOn(*health_reader_)) {}

void Site::Get(const std::string& path, PageCache::Receiver receive) {
  if (FindLiveRoute(path) == nullptr) return receive(StaticPage(path));
  (IsHealthCheck(path) ? health_ : live_pages_).Get(path, std::move(receive));
}

void Site::Close() {
  health_.Close();
  live_pages_.Close();
}

bool Site::IsHealthCheck(const std::string& path) { return path == kHealthPath; }

SharedPage Site::StaticPage(const std::string& path) {
  if (static_pages_.contains(path)) return static_pages_[path];
  const std::string name = path == "/" ? "/index.html" : path;
  const std::string_view body = name == "/chart.min.js" ? DashboardFile("chart.min.js")
                                                        : DashboardFile("http/dashboard" + name);
  if (body.empty()) return PlainPage(404, "not found");
  const std::filesystem::path extension = std::filesystem::path(name).extension();
  const std::string type = extension == ".html"  ? "text/html"
                           : extension == ".css" ? "text/css"
                           : extension == ".svg" ? "image/svg+xml"
                                                 : "text/javascript";
  return static_pages_[path] =
             std::make_shared<Page>(Page{200, type + "; charset=utf-8", std::string(body)});
}

}  // namespace hailstone
