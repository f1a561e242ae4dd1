// What a command was given. An option's value comes from the command line, or else its environment
// variable, the configuration file or its default.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

#include "common/status.h"
#include "common/uint128.h"

namespace hailstone::cli {

// Options are named with their dashes ("--to"), positionals as declared ("OWNER"). Errors are
// kInvalidArgument and name the option. Reading a typed value that is absent is such an error.
class Arguments {
 public:
  enum class Source { kDefault, kConfiguration, kEnvironment, kCommandLine };

  void Set(const std::string& name, std::vector<std::string> values, Source source);

  // Whether the user gave it, by any means. A default does not count.
  bool Has(const std::string& name) const;
  bool OnCommandLine(const std::string& name) const;

  // Empty if absent.
  std::string Text(const std::string& name) const;
  std::vector<std::string> Texts(const std::string& name) const;

  // An exact number in [least, most].
  absl::StatusOr<Uint128> Wide(const std::string& name, Uint128 least = 0,
                               Uint128 most = kStartLimit) const;
  template <typename T>
  absl::StatusOr<T> Integer(const std::string& name, T least = std::numeric_limits<T>::min(),
                            T most = std::numeric_limits<T>::max()) const {
    if constexpr (std::is_signed_v<T>) {
      ASSIGN_OR_RETURN(const int64_t value, Signed(name, least, most));
      return static_cast<T>(value);
    } else {
      ASSIGN_OR_RETURN(const Uint128 value, Wide(name, least, most));
      return static_cast<T>(value);
    }
  }
  absl::StatusOr<double> Real(const std::string& name) const;
  absl::StatusOr<double> Percent(const std::string& name) const;
  absl::StatusOr<std::chrono::milliseconds> Duration(const std::string& name) const;
  absl::StatusOr<uint64_t> Size(const std::string& name) const;

  // "table", "csv", "json" or one of the command's own.
  std::string format() const { return Text("--format"); }
  // Not created here.
  absl::StatusOr<std::filesystem::path> DataFolder() const;

  // Bad input, as "NAME: why".
  absl::Status Refuse(const std::string& name, const std::string& why) const;
  // Refuses `name` if any of `others` was given with it.
  absl::Status RefuseTogether(const std::string& name,
                              const std::vector<std::string>& others) const;

  // Puts the option's name before a parser's error.
  template <typename T>
  absl::StatusOr<T> Named(const std::string& name, absl::StatusOr<T> parsed) const {
    if (parsed.ok()) return parsed;
    if (!values_.contains(name)) return absl::InvalidArgumentError(name + " is required");
    return Refuse(name, std::string(parsed.status().message()));
  }

 private:
  struct Value {
    std::vector<std::string> texts;
    Source source = Source::kDefault;
  };

  Source SourceOf(const std::string& name) const;
  absl::StatusOr<int64_t> Signed(const std::string& name, int64_t least, int64_t most) const;

  std::map<std::string, Value> values_;
};

// The value of an environment variable; empty if it is not set.
std::string EnvironmentVariable(const std::string& name);

// Hailstone's folder under an XDG variable, or under `fallback` in the home folder. Empty if
// neither is set.
std::filesystem::path XdgFolder(const std::string& variable, const std::string& fallback);

}  // namespace hailstone::cli
