#include "absl/strings/str_join.h"
#include "cli/connection.h"
#include "cli/output.h"
#include "server/ledger_check.h"

namespace hailstone::cli {
namespace {

absl::Status RunVerify(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const LedgerSnapshot ledger, FetchLedger(arguments));
  ASSIGN_OR_RETURN(const LedgerCheck check, CheckLedger(ledger.path));
  Fields fields = {{"sound", check.problems.empty()},
                   {"blocks", check.blocks},
                   {"spans", check.spans},
                   {"hits", check.hits},
                   {"witnesses", check.witnesses}};
  if (arguments.format() == "json") {
    std::vector<Fields> problems;
    problems.reserve(check.problems.size());
    for (const std::string& problem : check.problems) problems.push_back({{"problem", problem}});
    fields.emplace_back("problems", Cell::List(problems));
  } else if (arguments.format() == "csv") {
    fields.emplace_back("problems", absl::StrJoin(check.problems, ". "));
  } else {
    for (const std::string& problem : check.problems) fields.emplace_back("problem", problem);
  }
  RETURN_IF_ERROR(PrintFields(arguments.format(), fields));
  if (check.problems.empty()) return absl::OkStatus();
  return absl::DataLossError("the ledger is not sound: " + check.problems.front());
}

}  // namespace

Command VerifyCommand() {
  return {
      .name = "verify",
      .summary = "Check a ledger's coverage, records and witnesses",
      .details = "Exits with 1 if anything is wrong. With --join it checks a downloaded backup.",
      .examples = {"verify", "verify --data /var/lib/hailstone"},
      .options = JoinOptions(),
      .run = RunVerify};
}

}  // namespace hailstone::cli
