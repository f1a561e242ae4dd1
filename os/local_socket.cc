#include "os/local_socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "os/files.h"

namespace hailstone::os {
namespace {

constexpr size_t kLongestLocalMessage = 128 << 10;

// Calls bind or connect, and gives its errno or 0. A socket's address holds only 107 bytes, so the
// folder is named by a descriptor.
int AtSocketPath(decltype(&connect) call, int socket, const std::filesystem::path& path) {
  const int folder = open(FolderOf(path).c_str(), O_PATH | O_CLOEXEC);
  if (folder < 0) return errno;
  const absl::Cleanup closer = [folder] { close(folder); };
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  absl::StrCat("/proc/self/fd/", folder, "/", path.filename().string())
      .copy(address.sun_path, sizeof address.sun_path - 1);
  return call(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? 0 : errno;
}

}  // namespace

absl::StatusOr<std::unique_ptr<LocalSocket>> LocalSocket::Listen(
    const std::filesystem::path& path) {
  std::unique_ptr<LocalSocket> made(
      new LocalSocket(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)));
  if (const int error = AtSocketPath(bind, made->descriptor_, path); error != 0) {
    return FileError("listen at", path, error);
  }
  if (listen(made->descriptor_, SOMAXCONN) != 0) return FileError("listen at", path);
  return made;
}

LocalSocket::~LocalSocket() { close(descriptor_); }

absl::StatusOr<std::string> LocalSocket::Ask(const std::filesystem::path& path,
                                             const std::string& request,
                                             std::chrono::seconds patience) {
  const LocalSocket connection(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  connection.LimitWaits(patience);
  if (const int error = AtSocketPath(connect, connection.descriptor_, path); error != 0) {
    return FileError("connect to", path, error == ECONNREFUSED ? ENOENT : error);
  }
  std::string reply = connection.Send(request) ? connection.Receive() : "";
  if (reply.empty()) return absl::UnavailableError("no answer came from " + path.string());
  return reply;
}

void LocalSocket::AnswerWaiting(
    const std::function<std::string(const std::string& request)>& answer) const {
  for (int next = 0; (next = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const LocalSocket connection(next);
    connection.LimitWaits(std::chrono::seconds(1));
    const std::string request = connection.Receive();
    if (!request.empty()) connection.Send(answer(request));
  }
}

void LocalSocket::LimitWaits(std::chrono::seconds patience) const {
  const timeval limit{patience.count(), 0};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(descriptor_, SOL_SOCKET, option, &limit, sizeof limit);
  }
}

bool LocalSocket::Send(const std::string& message) const {
  return TEMP_FAILURE_RETRY(send(descriptor_, message.data(), message.size(), MSG_NOSIGNAL)) >= 0;
}

std::string LocalSocket::Receive() const {
  std::string message(kLongestLocalMessage, '\0');
  const ssize_t size = TEMP_FAILURE_RETRY(recv(descriptor_, message.data(), message.size(), 0));
  message.resize(size < 0 ? 0 : static_cast<size_t>(size));
  return message;
}

}  // namespace hailstone::os
