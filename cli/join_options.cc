#include "cli/join_options.h"

#include "os/files.h"

namespace hailstone::cli {
namespace {

constexpr size_t kMaxJoinFileBytes = 64 << 10;

absl::StatusOr<Invitation> ReadJoinFile(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string text, os::ReadFile(path, kMaxJoinFileBytes));
  return FindJoinString(text);
}

}  // namespace

absl::StatusOr<std::optional<Invitation>> ReadInvitation(const JoinOptions& join) {
  if (join.string.on_command_line() && join.file.on_command_line()) {
    return join.string.Refuse("cannot be given with --join-file");
  }
  if (join.string.given() && !join.file.on_command_line()) {
    return join.string.Named(FindJoinString(*join.string));
  }
  if (!join.file.given()) return std::nullopt;
  return join.file.Named(ReadJoinFile(*join.file));
}

}  // namespace hailstone::cli
