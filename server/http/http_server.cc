// The one file that includes cpp-httplib.
#include "server/http/http_server.h"

#include <httplib.h>

#include <atomic>
#include <chrono>
#include <semaphore>
#include <thread>

#include "absl/strings/str_cat.h"
#include "os/socket.h"
#include "server/coordinator.h"
#include "server/http/site.h"

namespace hailstone {
namespace {

constexpr size_t kHttpThreads = 8;
constexpr ptrdiff_t kMaxHttpConnections = 64;
constexpr ssize_t kMaxHttpRequestBytes = 16 << 10;
constexpr std::chrono::seconds kHttpSilenceLimit{2};
constexpr std::chrono::seconds kHttpRequestLimit{5};
constexpr std::chrono::seconds kHttpExchangeLimit{30};

// The library bounds neither a request's size nor its time.
class BoundedStream final : public httplib::Stream {
 public:
  BoundedStream(httplib::Stream& inner, const std::atomic<bool>& closing)
      : inner_(inner), closing_(closing) {}

  ssize_t read(char* bytes, size_t size) override {
    if (bytes_read_ > kMaxHttpRequestBytes || IsPast(kHttpRequestLimit)) return -1;
    const ssize_t count = inner_.read(bytes, size);
    bytes_read_ += count;
    return count;
  }
  ssize_t write(const char* bytes, size_t size) override {
    return IsPast(kHttpExchangeLimit) ? -1 : inner_.write(bytes, size);
  }

  bool is_readable() const override { return inner_.is_readable(); }
  bool is_writable() const override { return inner_.is_writable(); }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return inner_.socket(); }

 private:
  bool IsPast(std::chrono::seconds limit) const {
    return closing_ || std::chrono::steady_clock::now() - opened_ > limit;
  }

  httplib::Stream& inner_;
  const std::atomic<bool>& closing_;
  const std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
  ssize_t bytes_read_ = 0;
};

// Stops accepting while it is full, so that visitors cannot use up the workers' file descriptors.
class BoundedPool final : public httplib::ThreadPool {
 public:
  BoundedPool() : ThreadPool(kHttpThreads) {}

  void enqueue(std::function<void()> job) override {
    room_.acquire();
    ThreadPool::enqueue([this, job = std::move(job)] {
      job();
      room_.release();
    });
  }

 private:
  std::counting_semaphore<kMaxHttpConnections> room_{kMaxHttpConnections};
};

}  // namespace

class HttpListener final : public httplib::Server {
 public:
  explicit HttpListener(Site& site) {
    new_task_queue = [] { return new BoundedPool; };
    set_socket_options(os::AllowRebinding);
    set_default_headers({{"Content-Security-Policy",
                          "default-src 'none'; script-src 'self'; style-src 'self'; "
                          "img-src 'self'; connect-src 'self'; base-uri 'none'; "
                          "form-action 'none'; frame-ancestors 'none'"},
                         {"X-Content-Type-Options", "nosniff"},
                         {"Referrer-Policy", "no-referrer"},
                         {"Cache-Control", "no-cache"},
                         {"Allow", "GET, HEAD"}});
    // Before routing, so that no body is ever read.
    set_pre_routing_handler([&site](const httplib::Request& request, httplib::Response& response) {
      const bool reads = request.method == "GET" || request.method == "HEAD";
      const Page page = reads ? site.Get(request.path) : PlainPage(405, "this site is read-only");
      response.status = page.status;
      response.set_content(page.body, page.content_type);
      return HandlerResponse::Handled;
    });
  }

  void Close() {
    closing_ = true;
    stop();
  }

 private:
  // One request for each connection, so that an idle browser holds no thread.
  bool process_and_close_socket(socket_t socket) override {
    const time_t silence = kHttpSilenceLimit.count();
    const bool served = httplib::detail::process_client_socket(
        socket, silence, 0, silence, 0, [this](httplib::Stream& inner) {
          BoundedStream stream(inner, closing_);
          bool closed = false;
          return process_request(stream, true, closed, [](httplib::Request& request) {
            // Compression and multiple ranges would let a small request cost much.
            request.headers.erase("Accept-Encoding");
            request.ranges.clear();
          });
        });
    os::CloseSocket(socket);
    return served;
  }

  std::atomic<bool> closing_ = false;
};

struct HttpServer::Parts {
  explicit Parts(std::unique_ptr<OperatorApi> api) : site(std::move(api)), listener(site) {}

  Site site;
  HttpListener listener;
  int port = 0;
  std::atomic<bool> ended = false;
  std::thread thread;
};

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::filesystem::path& ledger,
                                                              const std::string& host, int port) {
  CoordinatorOptions options;
  options.ledger = ledger;
  options.mode = AccessMode::kRead;
  ASSIGN_OR_RETURN(std::unique_ptr<OperatorApi> reader, Coordinator::Open(options));
  auto parts = std::make_unique<Parts>(std::move(reader));
  HttpListener& listener = parts->listener;
  parts->port =
      port == 0 ? listener.bind_to_any_port(host) : (listener.bind_to_port(host, port) ? port : -1);
  if (parts->port < 0) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve HTTP on ", host, ":", port,
                     ": the port is in use, or the address is not this host's; see --http"));
  }
  parts->thread = std::thread([&listener, &ended = parts->ended] {
    listener.listen_after_bind();
    ended = true;
  });
  // The library ignores a stop that comes before it runs.
  while (!listener.is_running() && !parts->ended) std::this_thread::yield();
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(parts)));
}

HttpServer::HttpServer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

HttpServer::~HttpServer() {
  parts_->listener.Close();
  parts_->thread.join();
}

int HttpServer::port() const { return parts_->port; }

}  // namespace hailstone
