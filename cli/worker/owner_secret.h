// What a machine keeps of the owners who enrol themselves. In --data:
//
//   owners/COORDINATOR/NAME.join     the join string, and the line that enrols it
//   owners/COORDINATOR/NAME.pending  the name as it was given, until the coordinator has taken it
//   owners/COORDINATOR/lock          held to change those, so that processes agree on one secret
//   owners/COORDINATOR/STRING.pass   such a line with the coordinator's pass and the owner's latest
//                                    name, for each string that has worked here
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "os/files.h"
#include "rpc/join_string.h"

namespace hailstone::cli {

// Its `enrolment`, unless a pass is saved for it.
Enrolment LatestEnrolment(const std::filesystem::path& data, const Invitation& own);
absl::Status SavePass(const std::filesystem::path& data, const Invitation& own,
                      const Enrolment& pass);

// An owner's join string. It is on disk before the coordinator hears of it, so that no crash or
// lost answer can lose the name.
class OwnerSecret {
 public:
  // Touches nothing. Names that the coordinator takes for one share a secret.
  OwnerSecret(const std::filesystem::path& data, const Endpoint& coordinator,
              const std::string& name);

  // Those of every coordinator, if none is given.
  static std::vector<OwnerSecret> Saved(const std::filesystem::path& data,
                                        const std::optional<Endpoint>& coordinator);
  // Those of `saved` that go by this name now, or else those that were enrolled under it.
  static std::vector<OwnerSecret> Named(const std::vector<OwnerSecret>& saved,
                                        const std::string& name);

  const std::filesystem::path& path() const { return path_; }
  // Empty for one from Saved that has been enrolled.
  const std::string& name() const { return name_; }

  // kNotFound if there is none.
  absl::StatusOr<Invitation> Load() const;
  // A new one is to be enrolled with the public string.
  absl::StatusOr<Invitation> LoadOrCreate(const Invitation& public_string) const;

  // The coordinator knows this one, so it is kept from now on. Says whether that is news.
  absl::StatusOr<bool> Confirm(const Invitation& own) const;
  // Removes it, unless it has ever been confirmed.
  absl::Status Discard(const std::string& token) const;

 private:
  OwnerSecret(std::filesystem::path data, std::filesystem::path file);

  absl::StatusOr<os::FileLock> Lock() const;
  bool Holds(const std::string& token) const {
    return Load().value_or(Invitation()).token == token;
  }
  std::filesystem::path PendingPath() const;

  std::filesystem::path data_;
  std::filesystem::path path_;
  std::string name_;
};

}  // namespace hailstone::cli
