#include "rpc/join_string.h"

#include <gmock/gmock.h>

#include "tests/support/status_checks.h"

namespace hailstone {
namespace {

constexpr absl::StatusCode kBadInput = absl::StatusCode::kInvalidArgument;

Invitation InvitationTo(const std::string& address) {
  return {{Must(ParseAddress(address)), "hailstone", std::string("\x00\xfb\xff?", 4)}, "c0ffee"};
}

TEST(JoinString, FormatOneNeverChanges) {
  const std::string line = "hailstone1/example.org/7427/hailstone/APv_Pw/c0ffee/2d6de4995217f3e9";
  EXPECT_EQ(FormatJoinString(InvitationTo("example.org:7427")), line);
  EXPECT_EQ(Must(ParseJoinString(line)), InvitationTo("example.org:7427"));
}

TEST(JoinString, NeedsNoQuotingAndSurvivesLineWrapping) {
  for (const char* address : {"127.0.0.1:1", "[2001:db8::1]:65535", "gpu-7.example.org:443"}) {
    std::string line = FormatJoinString(InvitationTo(address));
    EXPECT_THAT(line, testing::MatchesRegex("[A-Za-z0-9/:._-]+"));
    line.insert(30, "\r\n  ");
    EXPECT_EQ(Must(ParseJoinString(" " + line + "\n")), InvitationTo(address));
  }
}

TEST(JoinString, EveryTruncationAndTypoIsNamedAsDamage) {
  const std::string line = FormatJoinString(InvitationTo("example.org:7427"));
  for (size_t i = line.find('/') + 1; i < line.size(); ++i) {
    std::string mistyped = line;
    mistyped[i] = '!';
    EXPECT_THAT(ParseJoinString(line.substr(0, i)), FailsWith(kBadInput, "cut short"));
    EXPECT_THAT(ParseJoinString(mistyped), FailsWith(kBadInput, "damaged"));
  }
}

TEST(JoinString, TellsANewerVersionFromOtherText) {
  EXPECT_THAT(ParseJoinString("hailstone2/anything"), FailsWith(kBadInput, "upgrade"));
  for (const char* text : {"", "example.org:7427", "hailstone work"}) {
    EXPECT_THAT(ParseJoinString(text), FailsWith(kBadInput, "no join string"));
  }
}

TEST(JoinString, IsFoundAsEditorsAndMailProgramsLeaveIt) {
  const Invitation invitation = InvitationTo("hailstone1:7427");
  const std::string line = FormatJoinString(invitation);
  const auto broken = [&line](const char* by) { return std::string(line).insert(30, by); };
  std::string utf16 = "\xFF\xFE";
  for (const char character : line + "\r\n") utf16 += {character, '\0'};
  for (const std::string& text :
       {"\uFEFF" + line + " \r\n", utf16, "> " + broken("\n>> "), broken("=\r\n"), broken("\\\n"),
        broken("\u200B"), "“" + line + "”", "export HAILSTONE_JOIN='" + line + "'\n",
        "Hello,\n\nrun hailstone work --join " + broken("\n") + "\nand enjoy\n> " + line}) {
    EXPECT_EQ(Must(FindJoinString(text)), invitation) << text;
  }
  const std::string other = FormatJoinString(InvitationTo("example.org:1"));
  EXPECT_THAT(FindJoinString(line + "\n" + other), FailsWith(kBadInput, "two different"));
  EXPECT_THAT(FindJoinString("> hailstone2/a"), FailsWith(kBadInput, "upgrade"));
  EXPECT_THAT(FindJoinString("Hello"), FailsWith(kBadInput, "no join string"));
  for (size_t i = line.find('/') + 1; i < line.size(); ++i) {
    EXPECT_THAT(FindJoinString(line.substr(0, i) + "\nRegards"), FailsWith(kBadInput, "cut short"));
    EXPECT_EQ(Must(FindJoinString(line.substr(0, i) + "...\n" + line)), invitation);
    EXPECT_EQ(Must(FindJoinString(line + "\n> " + line.substr(0, i))), invitation);
  }
}

TEST(Address, RefusesWhatIsNotHostAndPort) {
  for (const char* text : {"", "7427", ":7427", "host", "host:", "host:65536", "host:-1", "::1:80",
                           "a/b:80", "http://host:80", "[]:80"}) {
    EXPECT_THAT(ParseAddress(text), FailsWith(kBadInput, "HOST:PORT")) << text;
  }
  for (const char* text : {"0.0.0.0:7427", "[::]:7427", "host:0"}) {
    EXPECT_THAT(ParseRemoteAddress(text), FailsWith(kBadInput, "connect")) << text;
  }
}

}  // namespace
}  // namespace hailstone
