// The referee alone, with no ledger.
#include "server/trust/referee.h"

#include <gmock/gmock.h>

namespace hailstone::referee {
namespace {

template <typename Wanted>
std::vector<Wanted> All(const Ruling& ruling) {
  std::vector<Wanted> found;
  for (const Action& action : ruling) {
    if (const auto* wanted = std::get_if<Wanted>(&action)) found.push_back(*wanted);
  }
  return found;
}

template <typename Wanted, typename Table>
std::vector<int64_t> Ids(const Ruling& ruling, Id<Table> Wanted::*member) {
  std::vector<int64_t> ids;
  for (const Wanted& action : All<Wanted>(ruling)) ids.push_back((action.*member).value);
  return ids;
}

using testing::ElementsAre;
using testing::IsEmpty;

// Owner n has the one device n.
LeaseRow Attempt(int64_t id, int64_t owner, TaskRange tasks, CountedSum sum = {}) {
  return {.id = {id},
          .campaign = {1},
          .owner = {owner},
          .standing = {owner},
          .reported = tasks,
          .state = LeaseState::kClosed,
          .sum = sum};
}

StandingRow Standing(int64_t id, const std::string& model = "card") {
  StandingRow standing;
  standing.id = {id};
  standing.model = model;
  return standing;
}

AuditNeed SeasonedDevicesLease() {
  AuditNeed need{.lease = Attempt(1, 1, {0, 8}),
                 .work = 100,
                 .standing = Standing(1),
                 .count = {.expected = 100, .seen = 100},
                 .audit_percent = 5,
                 .probation_leases = 5,
                 .dice = 0.06};
  need.standing.confirmed_leases = 20;
  need.standing.confirmed_work = 2000;
  return need;
}

bool Audits(const AuditNeed& need) { return !All<StartAudit>(Judge(need)).empty(); }

TEST(RefereeTest, TheAuditShareFallsToTheCampaignsFloor) {
  AuditNeed need = SeasonedDevicesLease();
  EXPECT_FALSE(Audits(need));
  need.dice = 0.04;
  EXPECT_TRUE(Audits(need));
  need.dice = 0.999;
  need.standing.confirmed_leases = 4;
  EXPECT_TRUE(Audits(need));
}

TEST(RefereeTest, NoRecordSparesAStrangerOrAnyoneWhereNoShareIsAskedFor) {
  AuditNeed need = SeasonedDevicesLease();
  EXPECT_EQ(All<Spare>(Judge(need)).size(), 1);
  need.standing.stranger = true;
  EXPECT_TRUE(Audits(need));
  need.standing.stranger = false;
  need.audit_percent.reset();
  EXPECT_TRUE(Audits(need));
  need.standing.trusted = true;
  EXPECT_FALSE(Audits(need));
  EXPECT_THAT(All<Spare>(Judge(need)), IsEmpty());
}

TEST(RefereeTest, SmallLeasesBuyNoTrustForALargeOne) {
  AuditNeed need = SeasonedDevicesLease();
  need.work = 500;
  need.dice = 0.999;
  EXPECT_TRUE(Audits(need));
}

TEST(RefereeTest, ATrustedDeviceThatFallsShortIsAuditedIfAnyoneCanAndAtLastConvicted) {
  AuditNeed need = SeasonedDevicesLease();
  need.standing.trusted = true;
  need.dice = 0;
  need.count.seen = 60;
  std::vector<bool> audited_alone;
  std::vector<bool> audited_in_company;
  Ruling ruling;
  while (All<Convict>(ruling = Judge(need)).empty()) {
    audited_alone.push_back(Audits(need));
    AuditNeed in_company = need;
    in_company.auditor_is_connected = true;
    audited_in_company.push_back(Audits(in_company));
    need.standing.shortfall = All<SetShortfall>(ruling).at(0).shortfall;
  }
  EXPECT_EQ(audited_alone, std::vector<bool>(7, false));
  EXPECT_THAT(audited_in_company, ElementsAre(false, false, true, true, true, true, true));
}

TEST(RefereeTest, AShortfallInOneCampaignConvictsNobodyInAnother) {
  AuditNeed need = SeasonedDevicesLease();
  need.count.seen = 60;
  need.standing.shortfall = {250, CampaignId{2}};
  EXPECT_THAT(All<Convict>(Judge(need)), IsEmpty());
  need.standing.shortfall.campaign = need.lease.campaign;
  EXPECT_THAT(Ids(Judge(need), &Convict::standing), ElementsAre(1));
}

TEST(RefereeTest, ADoubtfulCountIsAuditedAndConvictsNobody) {
  AuditNeed need = SeasonedDevicesLease();
  need.count = {.expected = 2, .seen = 0, .doubtful = false};
  EXPECT_FALSE(Audits(need));
  need.count.doubtful = true;
  EXPECT_TRUE(Audits(need));
  EXPECT_THAT(All<Convict>(Judge(need)), IsEmpty());
}

TEST(RefereeTest, OnlyAnotherModelOfDeviceClearsAShortfall) {
  OpenAudit audit{{7}, Attempt(1, 1, {0, 8}, {5, 50}), {Attempt(2, 2, {0, 8}, {5, 50})}};
  audit.shortfall = {100, CampaignId{1}};
  EXPECT_EQ(All<SetShortfall>(Judge(audit)).size(), 1);
  audit.auditor_is_alike = true;
  EXPECT_THAT(All<SetShortfall>(Judge(audit)), IsEmpty());
}

TEST(RefereeTest, AnOmissionCondemnsItsOwnSideAndUnequalSumsOnlyCallForAnAudit) {
  TwoAttempts comparison{Attempt(1, 1, {0, 8}, {5, 1}), Attempt(2, 2, {0, 8}, {5, 2})};
  EXPECT_THAT(Ids(Judge(comparison), &StartAudit::target), ElementsAre(2));
  EXPECT_THAT(All<Convict>(Judge(comparison)), IsEmpty());
  comparison.other_left_out = "27";
  EXPECT_THAT(Ids(Judge(comparison), &Convict::standing), ElementsAre(2));
  EXPECT_THAT(Ids(Judge(comparison), &Void::lease), ElementsAre(2));
  EXPECT_THAT(All<StartAudit>(Judge(comparison)), IsEmpty());
}

TEST(RefereeTest, AThirdComputationWithAnotherChecksumVoidsWhatStrangersConfirmed) {
  TwoAttempts comparison{Attempt(3, 3, {0, 8}, {5, 1}), Attempt(2, 2, {0, 8}, {5, 2})};
  comparison.lease.is_recheck = true;
  EXPECT_THAT(Ids(Judge(comparison), &Void::lease), ElementsAre(2));
  EXPECT_THAT(All<Convict>(Judge(comparison)), IsEmpty());
}

TEST(RefereeTest, AnAuditAgreesOnceItsPiecesAddUp) {
  OpenAudit audit{{7}, Attempt(1, 1, {0, 8}, {5, 50}), {Attempt(2, 2, {0, 3}, {2, 20})}};
  EXPECT_THAT(Judge(audit), IsEmpty());
  audit.pieces.push_back(Attempt(3, 3, {3, 8}, {3, 30}));
  audit.disputed_before = {{Attempt(4, 4, {0, 8}, {5, 51})}};
  const Ruling ruling = Judge(audit);
  EXPECT_EQ(All<SetAuditState>(ruling).at(0).state, AuditState::kAgreed);
  EXPECT_THAT(Ids(ruling, &AddConfirmed::lease), ElementsAre(1));
  EXPECT_THAT(Ids(ruling, &Convict::standing), ElementsAre(4));
}

TEST(RefereeTest, OnlyTwoAuditsWithNoOwnerInCommonOutvoteTheTarget) {
  OpenAudit audit{{7}, Attempt(1, 1, {0, 8}, {5, 50}), {Attempt(2, 2, {0, 8}, {5, 51})}};
  EXPECT_EQ(All<SetAuditState>(Judge(audit)).at(0).state, AuditState::kDisputed);
  EXPECT_THAT(Ids(Judge(audit), &StartAudit::target), ElementsAre(1));
  audit.disputed_before = {{Attempt(3, 2, {0, 4}, {1, 1}), Attempt(4, 3, {4, 8}, {4, 50})}};
  EXPECT_THAT(All<Void>(Judge(audit)), IsEmpty());
  audit.disputed_before[0][0].owner = {4};
  EXPECT_THAT(Ids(Judge(audit), &Convict::standing), ElementsAre(1));
}

TEST(RefereeTest, TwoWhoFoundNothingHaveTheThirdRedoneButNotConvicted) {
  const Ruling ruling = Judge(OpenAudit{
      {7}, Attempt(1, 1, {0, 8}, {5, 50}), {Attempt(2, 2, {0, 8})}, {{Attempt(3, 3, {0, 8})}}});
  EXPECT_THAT(Ids(ruling, &Void::lease), ElementsAre(1));
  EXPECT_THAT(All<Convict>(ruling), IsEmpty());
}

TEST(RefereeTest, TwoStrangersHaveTheThirdRedoneButNotConvicted) {
  OpenAudit audit{{7},
                  Attempt(1, 1, {0, 8}, {5, 50}),
                  {Attempt(2, 2, {0, 8}, {5, 51})},
                  {{Attempt(3, 3, {0, 8}, {5, 51})}}};
  audit.target.by_stranger = true;
  audit.pieces[0].by_stranger = true;
  EXPECT_THAT(Ids(Judge(audit), &Convict::standing), ElementsAre(1));
  audit.disputed_before[0][0].by_stranger = true;
  EXPECT_THAT(All<Convict>(Judge(audit)), IsEmpty());
  EXPECT_THAT(Ids(Judge(audit), &Void::lease), ElementsAre(1));
  EXPECT_THAT(Ids(Judge(audit), &WithdrawApproval::owner), ElementsAre(1));
}

TEST(RefereeTest, ADisputeBySeveralDevicesIsSettledPieceByPiece) {
  const LeaseRow target = Attempt(1, 1, {0, 8}, {5, 50});
  const Pieces pieces = {Attempt(2, 2, {0, 4}, {1, 1}), Attempt(3, 3, {4, 8}, {4, 50})};
  EXPECT_THAT(Ids(Judge(OpenAudit{{7}, target, pieces}), &StartAudit::target), ElementsAre(2, 3));
  const AuditRow audit{{7}, target.id, {1}, AuditState::kDisputed};
  SplitDispute dispute{audit, target, pieces};
  EXPECT_THAT(Judge(dispute), IsEmpty());
  dispute.each_piece_passed_an_audit = true;
  EXPECT_THAT(Ids(Judge(dispute), &Convict::standing), ElementsAre(1));
}

TEST(RefereeTest, AWithdrawnAuditIsDoneAgainUnlessItsTargetIsInQuarantine) {
  const AuditRow audit{{7}, {1}, {1}, AuditState::kAgreed};
  Withdrawal withdrawal{audit, Attempt(1, 1, {0, 8}), false, "why"};
  EXPECT_EQ(All<AddConfirmed>(Judge(withdrawal)).at(0).change, -1);
  EXPECT_THAT(Ids(Judge(withdrawal), &StartAudit::target), ElementsAre(1));
  withdrawal.target_quarantined = true;
  EXPECT_THAT(Ids(Judge(withdrawal), &Void::lease), ElementsAre(1));
  EXPECT_THAT(All<StartAudit>(Judge(withdrawal)), IsEmpty());
}

TEST(RefereeTest, OnlyATrustedDeviceThatBrokeKeepsItsEarlierWork) {
  const auto doubted_from = [](Objection::Kind kind, bool trusted) {
    StandingRow standing = Standing(1);
    standing.trusted = trusted;
    return Ids(Judge(RejectedReport{{kind, "why"}, standing, {40}}), &Convict::doubted_from).at(0);
  };
  EXPECT_EQ(doubted_from(Objection::kImpossible, true), 40);
  EXPECT_EQ(doubted_from(Objection::kImpossible, false), 0);
  EXPECT_EQ(doubted_from(Objection::kFalsehood, true), 0);
}

TEST(RefereeTest, AConvictionTakesEveryDriverOfTheDeviceAndAtLastTheOwner) {
  Conviction conviction{
      {{1}, "why", {40}}, {}, {Standing(1), Standing(2), Standing(3, "other")}, 3};
  EXPECT_THAT(Ids(Judge(conviction), &Quarantine::standing), ElementsAre(1, 2));
  EXPECT_THAT(Ids(Judge(conviction), &VoidUnconfirmed::from), ElementsAre(40, 40));
  conviction.owner.faults = 2;
  EXPECT_TRUE(All<AddFault>(Judge(conviction)).at(0).quarantines);
  EXPECT_THAT(Ids(Judge(conviction), &VoidUnconfirmed::from), ElementsAre(0, 0, 0));

  conviction.standings[0].quarantine_reason = "why";
  conviction.standings[0].doubted_from = LeaseId{40};
  EXPECT_THAT(Judge(conviction), IsEmpty());
  conviction.charge.doubted_from = {};
  EXPECT_THAT(All<AddFault>(Judge(conviction)), IsEmpty());
  EXPECT_THAT(Ids(Judge(conviction), &VoidUnconfirmed::from), ElementsAre(0, 0));
}

}  // namespace
}  // namespace hailstone::referee
