#include "cli/arguments.h"

#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/input/number.h"
#include "common/input/quantity.h"
#include "common/text.h"

namespace hailstone::cli {

void Arguments::Set(const std::string& name, std::vector<std::string> values, Source source) {
  values_[name] = {std::move(values), source};
}

Arguments::Source Arguments::SourceOf(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? Source::kDefault : found->second.source;
}

bool Arguments::Has(const std::string& name) const { return SourceOf(name) != Source::kDefault; }

bool Arguments::OnCommandLine(const std::string& name) const {
  return SourceOf(name) == Source::kCommandLine;
}

std::string Arguments::Text(const std::string& name) const {
  const std::vector<std::string> texts = Texts(name);
  return texts.empty() ? "" : texts.back();
}

std::vector<std::string> Arguments::Texts(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>{} : found->second.texts;
}

absl::StatusOr<Uint128> Arguments::Wide(const std::string& name, Uint128 least,
                                        Uint128 most) const {
  return Named(name, ParseNumberBetween(Text(name), least, most));
}

absl::StatusOr<int64_t> Arguments::Signed(const std::string& name, int64_t least,
                                          int64_t most) const {
  ASSIGN_OR_RETURN(const mpz_class value, Named(name, ParseNumber(Text(name))));
  if (value >= least && value <= most) return value.get_si();
  return Refuse(name, absl::StrCat(Quoted(Text(name)), " is out of range: it must be from ", least,
                                   " to ", most));
}

absl::StatusOr<double> Arguments::Real(const std::string& name) const {
  return Named(name, ParseReal(Text(name)));
}

absl::StatusOr<double> Arguments::Percent(const std::string& name) const {
  return Named(name, ParsePercent(Text(name)));
}

absl::StatusOr<std::chrono::milliseconds> Arguments::Duration(const std::string& name) const {
  return Named(name, ParseDuration(Text(name)));
}

absl::StatusOr<uint64_t> Arguments::Size(const std::string& name) const {
  return Named(name, ParseSize(Text(name)));
}

absl::StatusOr<std::filesystem::path> Arguments::DataFolder() const {
  std::filesystem::path folder = Text("--data");
  if (!Has("--data")) folder = XdgFolder("XDG_STATE_HOME", ".local/state");
  if (folder.empty()) return absl::InvalidArgumentError("HOME is not set: give --data DIR");
  return folder;
}

absl::Status Arguments::Refuse(const std::string& name, const std::string& why) const {
  const Source source = SourceOf(name);
  const char* origin = source == Source::kConfiguration ? " (from the configuration file)"
                       : source == Source::kEnvironment ? " (from the environment)"
                                                        : "";
  return absl::InvalidArgumentError(absl::StrCat(name, origin, ": ", why));
}

absl::Status Arguments::RefuseTogether(const std::string& name,
                                       const std::vector<std::string>& others) const {
  for (const std::string& other : others) {
    if (Has(name) && Has(other)) return Refuse(other, "cannot be used with " + name);
  }
  return absl::OkStatus();
}

std::string EnvironmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::filesystem::path XdgFolder(const std::string& variable, const std::string& fallback) {
  const std::filesystem::path base = EnvironmentVariable(variable);
  if (base.is_absolute()) return base / "hailstone";
  const std::filesystem::path home = EnvironmentVariable("HOME");
  return home.empty() ? home : home / fallback / "hailstone";
}

}  // namespace hailstone::cli
