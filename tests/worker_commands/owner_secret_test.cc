#include "cli/worker/owner_secret.h"

#include <gmock/gmock.h>

#include <future>
#include <set>

#include "tests/support/scratch_folder.h"
#include "tests/support/status_checks.h"

namespace hailstone::cli {
namespace {

class OwnerSecretTest : public testing::Test {
 protected:
  OwnerSecret Of(const std::string& name) const { return {data_.path(), coordinator_, name}; }
  Invitation Create(const std::string& name) const {
    return Must(Of(name).LoadOrCreate({coordinator_, "public-1"}));
  }
  std::vector<OwnerSecret> Saved() const { return OwnerSecret::Saved(data_.path(), coordinator_); }

  ScratchFolder data_;
  Endpoint coordinator_{{"127.0.0.1", 1}, "name", "authority"};
};

TEST_F(OwnerSecretTest, ManyAtOnceAgreeOnOne) {
  std::vector<std::future<std::string>> made(8);
  for (auto& token : made) {
    token = std::async(std::launch::async, [&] { return Create("ann").token; });
  }
  std::set<std::string> tokens;
  for (auto& token : made) tokens.insert(token.get());
  EXPECT_THAT(tokens, testing::ElementsAre(testing::MatchesRegex("[0-9a-f]{64}")));
}

TEST_F(OwnerSecretTest, EachNameHasAFileOfItsOwnInTheFolder) {
  const std::vector<std::string> names = {"a b",
                                          "a_b",
                                          "a/b",
                                          "../a",
                                          "..",
                                          "数",
                                          "学",
                                          "lock",
                                          std::string(127, 'x'),
                                          std::string(128, 'x')};
  for (const std::string& name : names) Create(name);
  std::vector<std::string> found;
  for (const OwnerSecret& secret : Saved()) found.push_back(secret.name());
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(names));
  EXPECT_EQ(Of(" A  B").path(), Of("a b").path());
}

TEST_F(OwnerSecretTest, FollowsItsCoordinatorToAnyAddress) {
  const std::string token = Create("ann").token;
  coordinator_.address.port = 2;
  EXPECT_EQ(Must(Of("ann").Load()).token, token);
  coordinator_.authority = "another";
  EXPECT_THAT(Saved(), testing::IsEmpty());
}

TEST_F(OwnerSecretTest, IsDiscardedOnlyIfItHasNeverServed) {
  const OwnerSecret secret = Of("ann");
  const Invitation own = Create("ann");
  const std::string& token = own.token;
  Must(secret.Discard("another process's"));
  EXPECT_EQ(Saved().size(), 1);
  Must(secret.Discard(token));
  EXPECT_THAT(Saved(), testing::IsEmpty());
  EXPECT_TRUE(Must(secret.Confirm(own)));
  EXPECT_FALSE(Must(secret.Confirm(own)));
  Must(secret.Discard(token));
  EXPECT_EQ(Must(secret.Load()), own);
}

TEST_F(OwnerSecretTest, ItsFileSaysHowToEnrolItUnlessThatLineIsDamaged) {
  const Enrolment enrolment{.owner = "enrolment.hailstone1/数", .token = "public-1"};
  const Invitation own = Create(enrolment.owner);
  EXPECT_EQ(own.enrolment, enrolment);
  const std::string text = Must(os::ReadFile(Of(enrolment.owner).path()));
  for (size_t size = text.find('\n'); size < text.size() - 1; ++size) {
    EXPECT_EQ(Must(FindJoinString(text.substr(0, size))), (Invitation{coordinator_, own.token}));
  }
}

TEST_F(OwnerSecretTest, APresentNameOutranksOneThatWasGivenUp) {
  const auto file_of = [&](const std::string& name) {
    const std::vector<OwnerSecret> named = OwnerSecret::Named(Saved(), name);
    return named.size() == 1 ? named.front().path().filename().string() : "";
  };
  Must(SavePass(data_.path(), Create("ann"), {.owner = "Bea", .token = "pass-1"}));
  EXPECT_EQ(file_of("bea"), "ann.join");
  EXPECT_EQ(file_of("ann"), "ann.join");
  EXPECT_EQ(file_of("cy"), "");
  Must(SavePass(data_.path(), Create("cy"), {.owner = "ann", .token = "pass-2"}));
  EXPECT_EQ(file_of("ann"), "cy.join");
}

TEST_F(OwnerSecretTest, ADamagedOneIsNotReplaced) {
  Create("ann");
  Must(os::WriteFileAtomically(Of("ann").path(), "hailstone1/cut"));
  EXPECT_THAT(Of("ann").LoadOrCreate({coordinator_, "public-1"}),
              FailsWith(absl::StatusCode::kInvalidArgument, "ann.join is damaged"));
  EXPECT_EQ(Must(os::ReadFile(Of("ann").path())), "hailstone1/cut");
}

}  // namespace
}  // namespace hailstone::cli
