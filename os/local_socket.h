// One request and one reply, between processes of a machine, through a socket in a folder. Whoever
// may write to the socket may ask.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "common/status.h"

namespace hailstone::os {

class LocalSocket {
 public:
  static absl::StatusOr<std::unique_ptr<LocalSocket>> Listen(const std::filesystem::path& path);
  LocalSocket(const LocalSocket&) = delete;
  LocalSocket& operator=(const LocalSocket&) = delete;
  // Leaves the file.
  ~LocalSocket();

  // kNotFound if no process of this machine listens there.
  static absl::StatusOr<std::string> Ask(const std::filesystem::path& path,
                                         const std::string& request, std::chrono::seconds patience);

  // Answers those who are waiting, and waits for no others.
  void AnswerWaiting(const std::function<std::string(const std::string& request)>& answer) const;

 private:
  explicit LocalSocket(int descriptor) : descriptor_(descriptor) {}

  void LimitWaits(std::chrono::seconds patience) const;
  bool Send(const std::string& message) const;
  // Empty if nothing came.
  std::string Receive() const;

  int descriptor_;
};

}  // namespace hailstone::os
