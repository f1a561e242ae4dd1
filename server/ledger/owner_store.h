// The tables `owners` and `tokens`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/ledger/database.h"

namespace hailstone {

struct OwnerRow {
  OwnerId id;
  std::string name;
  bool trusted = false;
  bool revoked = false;
  bool quarantined = false;
  int64_t faults = 0;
  double credit = 0;
  double verified_credit = 0;
};

struct TokenRow {
  OwnerId owner;
  bool is_operator = false;
  bool revoked = false;
};

class OwnerStore {
 public:
  explicit OwnerStore(Database& db) : db_(db) {}

  OwnerRow Load(OwnerId owner) const;
  // The owner of exactly this name, or else the first whose name folds alike.
  std::optional<OwnerId> FindByName(const std::string& name) const;
  // By verified credit.
  std::vector<OwnerId> Leading(int limit) const;

  OwnerId Add(const std::string& name);
  // Ends a revocation. Once trusted, it stays so until it is revoked.
  void Admit(OwnerId owner, bool trusted);
  // With all its tokens.
  void Revoke(OwnerId owner);
  void AddCredit(LeaseId earned_by, double work, double verified_work);
  void AddFault(OwnerId owner, bool quarantines);
  void Pardon(OwnerId owner);
  // For a migration.
  void FoldNames();

  // Tokens are stored as their hashes.
  std::optional<TokenRow> FindToken(const std::string& token) const;
  void AddToken(const std::string& token, OwnerId owner, bool is_operator);
  void DeleteTokens(OwnerId owner);

 private:
  Database& db_;
};

}  // namespace hailstone
