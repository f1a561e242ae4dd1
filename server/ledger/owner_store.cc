#include "server/ledger/owner_store.h"

#include <openssl/sha.h>

#include "common/text.h"

namespace hailstone {
namespace {

// Tokens are 256 random bits, so a plain hash is as good as a slow one.
Blob HashOf(const std::string& token) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return {digest};
}

}  // namespace

OwnerRow OwnerStore::Load(OwnerId owner) const {
  Cursor row = db_.Query(
      "SELECT name, trusted, revoked, quarantined, faults, max(credit, 0), max(verified_credit, 0) "
      "FROM owners WHERE id = ?",
      {owner});
  return {.id = owner,
          .name = row.Expect().Text(),
          .trusted = row.Bool(),
          .revoked = row.Bool(),
          .quarantined = row.Bool(),
          .faults = row.Int(),
          .credit = row.Real(),
          .verified_credit = row.Real()};
}

std::optional<OwnerId> OwnerStore::FindByName(const std::string& name) const {
  return db_.FirstId<OwnerId>("SELECT id FROM owners WHERE folded_name = ? ORDER BY name <> ?, id",
                              {FoldedName(name), name});
}

std::vector<OwnerId> OwnerStore::Leading(int limit) const {
  return db_.Ids<OwnerId>(
      "SELECT id FROM owners ORDER BY verified_credit DESC, credit DESC, id LIMIT ?", {limit});
}

OwnerId OwnerStore::Add(const std::string& name) {
  return {db_.Insert("INSERT INTO owners (name, folded_name, trusted) VALUES (?, ?, 0)",
                     {name, FoldedName(name)})};
}

void OwnerStore::Admit(OwnerId owner, bool trusted) {
  db_.Run("UPDATE owners SET trusted = trusted OR ?, revoked = 0 WHERE id = ?", {trusted, owner});
}

void OwnerStore::Revoke(OwnerId owner) {
  db_.Run("UPDATE tokens SET revoked = 1 WHERE owner = ?", {owner});
  db_.Run("UPDATE owners SET revoked = 1, trusted = 0 WHERE id = ?", {owner});
}

void OwnerStore::AddCredit(LeaseId earned_by, double work, double verified_work) {
  db_.Run(
      "UPDATE owners SET credit = credit + ?, verified_credit = verified_credit + ? "
      "WHERE id = (SELECT owner FROM leases WHERE id = ?)",
      {work, verified_work, earned_by});
}

void OwnerStore::AddFault(OwnerId owner, bool quarantines) {
  db_.Run("UPDATE owners SET faults = faults + 1, quarantined = quarantined OR ? WHERE id = ?",
          {quarantines, owner});
}

void OwnerStore::Pardon(OwnerId owner) {
  db_.Run("UPDATE owners SET quarantined = 0, faults = 0 WHERE id = ?", {owner});
}

void OwnerStore::FoldNames() {
  for (const OwnerId owner : db_.Ids<OwnerId>("SELECT id FROM owners")) {
    db_.Run("UPDATE owners SET folded_name = ? WHERE id = ?",
            {FoldedName(Load(owner).name), owner});
  }
}

std::optional<TokenRow> OwnerStore::FindToken(const std::string& token) const {
  Cursor row =
      db_.Query("SELECT owner, operator, revoked FROM tokens WHERE sha256 = ?", {HashOf(token)});
  if (!row.Next()) return std::nullopt;
  return TokenRow{.owner = {row.Int()}, .is_operator = row.Bool(), .revoked = row.Bool()};
}

void OwnerStore::AddToken(const std::string& token, OwnerId owner, bool is_operator) {
  db_.Run("INSERT INTO tokens (sha256, owner, operator) VALUES (?, ?, ?)",
          {HashOf(token), owner, is_operator});
}

void OwnerStore::DeleteTokens(OwnerId owner) {
  db_.Run("DELETE FROM tokens WHERE owner = ?", {owner});
}

}  // namespace hailstone
