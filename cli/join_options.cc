#include "cli/join_options.h"

#include "os/files.h"
#include "os/process.h"

namespace hailstone::cli {
namespace {

constexpr size_t kMaxJoinFileBytes = 64 << 10;

absl::StatusOr<Invitation> ReadJoinFile(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string text, os::ReadFile(path, kMaxJoinFileBytes));
  return ParseJoinString(text);
}

}  // namespace

std::vector<Option> JoinOptions() {
  return {{.name = "--join",
           .value_name = "STRING",
           .help = "A join string, from `hailstone invite`",
           .environment = "HAILSTONE_JOIN"},
          {.name = "--join-file",
           .value_name = "FILE",
           .help = "A file that holds the join string, which keeps it out of process lists"}};
}

absl::StatusOr<std::optional<Invitation>> ReadInvitation(const Arguments& arguments) {
  if (arguments.OnCommandLine("--join") && arguments.OnCommandLine("--join-file")) {
    return arguments.Refuse("--join", "cannot be given with --join-file");
  }
  os::AdoptUpperCaseProxySettings();
  if (arguments.Has("--join") && !arguments.OnCommandLine("--join-file")) {
    return arguments.Named("--join", ParseJoinString(arguments.Text("--join")));
  }
  if (!arguments.Has("--join-file")) return std::nullopt;
  return arguments.Named("--join-file", ReadJoinFile(arguments.Text("--join-file")));
}

}  // namespace hailstone::cli
