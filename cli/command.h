// A command, described as data. cli/commands/table.cc lists them all; help, completion and the
// configuration file follow from the descriptions.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "common/status.h"

namespace hailstone::cli {

struct Option {
  std::string name;        // "--to"
  std::string value_name;  // "N"; empty for a flag.
  std::string help;
  std::string default_value{};
  bool required = false;
  std::vector<std::string> choices{};
  std::string environment{};  // A variable that stands in for the option.
};

struct Positional {
  std::string name;  // "OWNER"
  std::string help;
  bool required = true;
  bool repeated = false;
};

struct Command {
  std::string name;  // "check", or two words for a member of a group: "bench collatz".
  std::string summary;
  std::string details{};
  std::vector<std::string> examples{};  // Each without the leading "hailstone ".
  std::vector<Option> options{};
  std::vector<Positional> positionals{};
  std::vector<std::string> extra_formats{};  // Beside table, csv and json.
  // kInvalidArgument exits with 2, kCancelled with 130 and any other error with 1. The error is
  // printed for it. A group has no function.
  std::function<absl::Status(const Arguments&)> run{};
};

// Joins lists of options.
inline std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The options that every command takes, before or after its name.
std::vector<Option> GlobalOptions();

}  // namespace hailstone::cli
