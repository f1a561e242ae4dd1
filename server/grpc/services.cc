#include "server/grpc/services.h"

#include <atomic>
#include <fstream>

#include "absl/strings/match.h"
#include "hailstone/v1/operator.grpc.pb.h"
#include "hailstone/v1/worker.grpc.pb.h"
#include "os/temporary.h"
#include "rpc/transport.h"
#include "server/data_folder/folder_backup.h"

namespace hailstone {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

constexpr size_t kBackupChunkBytes = size_t{256} << 10;

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

// Empty if the call has none.
std::string TokenOf(const Context& context) {
  const auto header = context.client_metadata().find(kAuthorizationHeader);
  if (header == context.client_metadata().end()) return "";
  const std::string value(header->second.data(), header->second.size());
  if (!absl::StartsWithIgnoreCase(value, kBearerPrefix)) return "";
  return value.substr(std::string_view(kBearerPrefix).size());
}

using TokenCall = std::function<absl::Status(Coordinator&, const std::string& token)>;

Reactor* Enqueue(CoordinatorThread& thread, Context* context, size_t bytes, TokenCall call) {
  Reactor* reactor = context->DefaultReactor();
  std::string token = TokenOf(*context);
  if (token.empty()) {
    reactor->Finish({grpc::UNAUTHENTICATED, "the call has no `authorization: Bearer TOKEN`"});
    return reactor;
  }
  thread.Post({.run =
                   [context, token = std::move(token), call = std::move(call)](Coordinator& on) {
                     return context->IsCancelled() ? absl::CancelledError() : call(on, token);
                   },
               .answer = [reactor](const absl::Status& status) { reactor->Finish(ToGrpc(status)); },
               .bytes = bytes});
  return reactor;
}

class WorkerService final : public v1::WorkerService::CallbackService {
 public:
  explicit WorkerService(CoordinatorThread& thread) : thread_(thread) {}

  Reactor* Hello(Context* context, const v1::HelloRequest* in, v1::HelloResponse* out) override {
    return Serve(&Coordinator::Hello, context, in, out);
  }
  Reactor* Acquire(Context* context, const v1::AcquireRequest* in,
                   v1::AcquireResponse* out) override {
    return Serve(&Coordinator::Acquire, context, in, out);
  }
  Reactor* Report(Context* context, const v1::ReportRequest* in, v1::ReportResponse* out) override {
    return Serve(&Coordinator::Report, context, in, out);
  }
  Reactor* Renew(Context* context, const v1::RenewRequest* in, v1::RenewResponse* out) override {
    return Serve(&Coordinator::Renew, context, in, out);
  }

 private:
  Reactor* Serve(auto method, Context* context, const auto* in, auto* out) {
    return Enqueue(thread_, context, in->ByteSizeLong(),
                   [=](Coordinator& coordinator, const std::string& token) -> absl::Status {
                     ASSIGN_OR_RETURN(*out, (coordinator.*method)(token, *in));
                     return absl::OkStatus();
                   });
  }

  CoordinatorThread& thread_;
};

// Sends a file and deletes itself.
class FileStream final : public grpc::ServerWriteReactor<v1::BackupChunk> {
 public:
  // The file may be removed as soon as this returns.
  void Send(const std::filesystem::path& path) {
    file_.open(path, std::ios::binary);
    OnWriteDone(true);
  }

  void OnWriteDone(bool ok) override {
    std::string& data = *chunk_.mutable_data();
    data.resize(kBackupChunkBytes);
    file_.read(data.data(), kBackupChunkBytes);
    data.resize(static_cast<size_t>(file_.gcount()));
    if (ok && !data.empty()) return StartWrite(&chunk_);
    Finish(ok && file_.eof() ? grpc::Status::OK
                             : grpc::Status(grpc::INTERNAL, "the backup was cut short"));
  }

  void OnDone() override { delete this; }

 private:
  std::ifstream file_;
  v1::BackupChunk chunk_;
};

class OperatorService final : public v1::OperatorService::CallbackService {
 public:
  OperatorService(CoordinatorThread& thread, DataFolder folder, std::function<Endpoint()> endpoint)
      : thread_(thread), folder_(std::move(folder)), endpoint_(std::move(endpoint)) {}

  Reactor* Submit(Context* context, const v1::SubmitRequest* in, v1::Campaign* out) override {
    return Serve(&Coordinator::Submit, context, in, out);
  }
  Reactor* Control(Context* context, const v1::ControlRequest* in, v1::Campaign* out) override {
    return Serve(&Coordinator::Control, context, in, out);
  }
  Reactor* GetStatus(Context* context, const v1::StatusRequest* in,
                     v1::StatusResponse* out) override {
    return Serve(&Coordinator::GetStatus, context, in, out);
  }
  Reactor* ListRecords(Context* context, const v1::RecordsRequest* in,
                       v1::RecordsResponse* out) override {
    return Serve(&Coordinator::ListRecords, context, in, out);
  }
  Reactor* ListWorkers(Context* context, const v1::WorkersRequest* in,
                       v1::WorkersResponse* out) override {
    return Serve(&Coordinator::ListWorkers, context, in, out);
  }
  Reactor* ListResults(Context* context, const v1::ResultsRequest* in,
                       v1::ResultsResponse* out) override {
    return Serve(&Coordinator::ListResults, context, in, out);
  }
  Reactor* Revoke(Context* context, const v1::OwnerRequest* in, v1::Owner* out) override {
    return Serve(&Coordinator::Revoke, context, in, out);
  }
  Reactor* Reinstate(Context* context, const v1::OwnerRequest* in, v1::Owner* out) override {
    return Serve(&Coordinator::Reinstate, context, in, out);
  }

  Reactor* Invite(Context* context, const v1::InviteRequest* in, v1::InviteResponse* out) override {
    const auto invite = [this](Coordinator& coordinator, const v1::InviteRequest& request) {
      absl::StatusOr<v1::InviteResponse> response = coordinator.Invite(request);
      if (response.ok()) {
        response->set_join_string(FormatJoinString({endpoint_(), response->token()}));
      }
      return response;
    };
    return Serve(invite, context, in, out);
  }

  grpc::ServerWriteReactor<v1::BackupChunk>* Backup(Context* context,
                                                    const v1::BackupRequest* /*in*/) override {
    auto* stream = new FileStream;
    thread_.Post(
        {.run = [token = TokenOf(*context)](
                    Coordinator& coordinator) { return coordinator.AuthorizeOperator(token); },
         .answer =
             [this, stream](const absl::Status& allowed) {
               if (!allowed.ok()) return stream->Finish(ToGrpc(allowed));
               StartBackup(stream);
             }});
    return stream;
  }

 private:
  Reactor* Serve(auto method, Context* context, const auto* in, auto* out) {
    return Enqueue(thread_, context, in->ByteSizeLong(),
                   [=](Coordinator& coordinator, const std::string& token) -> absl::Status {
                     RETURN_IF_ERROR(coordinator.AuthorizeOperator(token));
                     ASSIGN_OR_RETURN(*out, std::invoke(method, coordinator, *in));
                     return absl::OkStatus();
                   });
  }

  absl::Status SendBackup(FileStream* stream) const {
    ASSIGN_OR_RETURN(const auto scratch, os::Temporary::FolderIn(folder_.root));
    const std::filesystem::path copy = scratch->path() / "backup";
    RETURN_IF_ERROR(BackUpDataFolder(folder_, copy));
    stream->Send(copy);
    return absl::OkStatus();
  }

  // The copy has its own thread and its own connection to the ledger, so workers do not wait.
  void StartBackup(FileStream* stream) {
    if (copying_.exchange(true)) {
      return stream->Finish({grpc::RESOURCE_EXHAUSTED, "another backup is being made"});
    }
    copier_ = std::jthread([this, stream] {
      const absl::Status sent = SendBackup(stream);
      if (!sent.ok()) stream->Finish(ToGrpc(sent));
      copying_ = false;
    });
  }

  CoordinatorThread& thread_;
  const DataFolder folder_;
  const std::function<Endpoint()> endpoint_;
  std::atomic<bool> copying_ = false;
  std::jthread copier_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeWorkerService(CoordinatorThread& thread) {
  return std::make_unique<WorkerService>(thread);
}

std::unique_ptr<grpc::Service> MakeOperatorService(CoordinatorThread& thread, DataFolder folder,
                                                   std::function<Endpoint()> endpoint) {
  return std::make_unique<OperatorService>(thread, std::move(folder), std::move(endpoint));
}

}  // namespace hailstone
