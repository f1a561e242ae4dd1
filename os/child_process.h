// Another run of this program, and the socket over which the two exchange messages.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "common/mutex.h"
#include "common/status.h"

namespace hailstone::os {

// Any thread may send, and one at a time may receive.
class MessageSocket {
 public:
  explicit MessageSocket(int descriptor) : descriptor_(descriptor) {}
  ~MessageSocket();

  // A failure ends the sending for good, which the other side sees as the end.
  void Send(const std::string& message);
  // kDeadlineExceeded after a silence, or kUnavailable once the other side has gone.
  absl::StatusOr<std::string> Receive() const;

 private:
  absl::StatusOr<std::string> ReceiveBytes(size_t size) const;

  const int descriptor_;
  Mutex sending_;
};

class ChildProcess {
 public:
  // Runs this same build, even if its file has been replaced, with `argument` alone. The child
  // leaves the signals that stop a job to its parent, and its output joins the standard error.
  // No wait on the socket outlasts `silence`.
  static absl::StatusOr<std::unique_ptr<ChildProcess>> Start(const std::string& argument,
                                                             std::chrono::seconds silence);
  // In the child: takes the socket, and `name` for lists of processes.
  static std::unique_ptr<MessageSocket> JoinParent(const char* name);

  // Kills it without waiting.
  ~ChildProcess();

  MessageSocket& socket() { return socket_; }

  // Kills it, and says how it ended: "Segmentation fault", or "exit status 1". Nothing if it is
  // still there after `patience`, as one that is stuck in a driver may be.
  std::optional<std::string> End(std::chrono::milliseconds patience);

 private:
  ChildProcess(pid_t id, int descriptor) : id_(id), socket_(descriptor) {}

  const pid_t id_;
  MessageSocket socket_;
  std::optional<std::string> ending_;
};

}  // namespace hailstone::os
