// The defaults that the configuration file gives to options.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"

namespace hailstone::cli {

class Configuration {
 public:
  // Reads the file that --config names, or else the usual one if it exists. Every setting must be
  // an option of one of `commands`.
  static absl::StatusOr<Configuration> Read(const AnyOption& config,
                                            const std::vector<Command>& commands);

  // Sets `option` from the command's section, or else from above the first section, unless it was
  // given otherwise.
  absl::Status Supply(const Command& command, AnyOption& option) const;

 private:
  // By the names of the command ("" for the top) and of the option.
  std::map<std::pair<std::string, std::string>, std::string> texts_;
};

}  // namespace hailstone::cli
