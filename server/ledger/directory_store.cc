#include "server/ledger/directory_store.h"

#include "absl/strings/str_cat.h"
#include "common/text.h"

namespace hailstone {

std::vector<WorkerId> DirectoryStore::Workers(const WorkerFilter& filter) const {
  return db_.Ids<WorkerId>(
      "SELECT w.id FROM workers w CROSS JOIN owners o ON o.id = w.owner "
      "CROSS JOIN standings s ON s.id = w.standing "
      "WHERE NOT replaced AND ?1 IN ('', o.folded_name) AND (?2 = '' OR instr(o.folded_name, ?2) "
      "OR instr(lower(w.name), lower(?3)) OR instr(lower(model), lower(?3))) "
      "AND (?4 IS NULL OR coalesce(line, w.id) IN (SELECT coalesce(line, id) FROM workers "
      "WHERE id IN (SELECT worker FROM leases WHERE campaign = ?4))) "
      "ORDER BY CASE WHEN ?5 IS NULL THEN 0 WHEN seen_ms > ?5 THEN iif(EXISTS (SELECT 1 "
      "FROM leases INDEXED BY active_by_worker WHERE worker = w.id AND state = 'active'), "
      "3 + rate, 2) "
      "ELSE presence = 'paused' END DESC, w.id DESC",
      {FoldedName(filter.owner), FoldedName(filter.search), filter.search, filter.campaign,
       filter.live_since_ms});
}

std::vector<OwnerId> DirectoryStore::Owners(const std::string& name, const std::string& search,
                                            bool by_credit) const {
  return db_.Ids<OwnerId>(absl::StrCat("SELECT id FROM owners WHERE ?1 IN ('', folded_name) "
                                       "AND (?2 = '' OR instr(folded_name, ?2)) ORDER BY ",
                                       by_credit ? "credit + audit_credit DESC, id" : "id"),
                          {FoldedName(name), FoldedName(search)});
}

}  // namespace hailstone
