#include "server/keys/keys.h"

#include <gmock/gmock.h>

#include <future>

#include "os/files.h"
#include "server/keys/certificates.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/status_checks.h"

namespace hailstone {
namespace {

TEST(KeyFolder, RacersGetOneAuthority) {
  const ScratchFolder scratch;
  const KeyFolder keys(DataFolder{scratch.path() / "new"});
  std::vector<std::future<Endpoint>> racers(8);
  for (auto& racer : racers) {
    racer = std::async(std::launch::async, [&] { return Must(keys.LastEndpoint()); });
  }
  for (auto& racer : racers) EXPECT_EQ(racer.get(), Must(keys.LastEndpoint()));
}

TEST(KeyFolder, ADamagedAuthorityIsNamedAndNotReplaced) {
  const ScratchFolder scratch;
  const DataFolder folder{scratch.path()};
  Must(KeyFolder(folder).LastEndpoint());
  Must(os::WriteFileAtomically(folder.Keys() / "authority.pem", ""));
  EXPECT_THAT(KeyFolder(folder).LastEndpoint(),
              FailsWith(absl::StatusCode::kDataLoss, "authority.pem is damaged"));
}

TEST(KeyFolder, ARenewalNeverReplacesALostAuthority) {
  const ScratchFolder scratch;
  const DataFolder folder{scratch.path()};
  Must(KeyFolder(folder).LastEndpoint());
  os::Remove(folder.Keys() / kAuthorityFile);
  EXPECT_THAT(KeyFolder(folder).IssueServerCertificate("example.org", std::chrono::hours(1)),
              FailsWith(absl::StatusCode::kNotFound, kAuthorityFile));
  EXPECT_FALSE(os::Exists(folder.Keys() / kAuthorityFile));
}

TEST(KeyFiles, AnAuthorityThatPassesWithAFlippedBitStillWorks) {
  const std::string good = Must(MakeAuthorityIdentity());
  size_t refused = 0;
  for (size_t at = 0; at < good.size(); ++at) {
    std::string flipped = good;
    flipped[at] ^= 1;
    if (!CheckAuthority({{kAuthorityFile, flipped}}, /*tokens_were_issued=*/true).ok()) {
      ++refused;
      continue;
    }
    EXPECT_TRUE(IsCoordinatorAuthority(flipped)) << at;
    Must(IssueServerIdentity(flipped, {"example.org"}, std::chrono::hours(1)));
  }
  EXPECT_GT(refused, good.size() * 95 / 100);
}

TEST(Certificates, AnUnusableOneIsRefusedWithItsFault) {
  const std::string authority = Must(MakeAuthorityIdentity());
  const auto issue = [&](std::chrono::seconds lifetime) {
    return Must(IssueServerIdentity(authority, {"example.org", "::1"}, lifetime));
  };
  const std::string good = issue(std::chrono::hours(1));
  const std::string expired = issue(std::chrono::hours(-1));
  Must(CheckServerCertificate(good, good, "example.org"));
  Must(CheckServerCertificate(good, good, "::1"));
  const auto refused = [](const char* words) {
    return FailsWith(absl::StatusCode::kInvalidArgument, words);
  };
  EXPECT_THAT(CheckServerCertificate(good, good, "example.com"), refused("not for example.com"));
  EXPECT_THAT(CheckServerCertificate(good, expired, "example.org"), refused("does not belong"));
  EXPECT_THAT(CheckServerCertificate(expired, expired, "example.org"), refused("expired"));
  EXPECT_THAT(CheckServerCertificate("text", good, "example.org"), refused("no PEM certificate"));
}

TEST(Certificates, AChainLeadsOnlyToTheRootThatSignedIt) {
  const std::string signer = Must(MakeAuthorityIdentity());
  const std::string namesake = Must(MakeAuthorityIdentity());
  const std::string chain =
      Must(IssueServerIdentity(signer, {"example.org"}, std::chrono::hours(1)));
  for (const std::string& roots : {signer, namesake + signer, signer + namesake}) {
    EXPECT_EQ(Must(RootOfChain(chain, roots)), Must(CertificateDer(signer)));
  }
  for (const std::string& roots : {namesake, chain}) {
    EXPECT_THAT(RootOfChain(chain + signer, roots),
                FailsWith(absl::StatusCode::kInvalidArgument, "the root that signed it"));
  }
}

}  // namespace
}  // namespace hailstone
