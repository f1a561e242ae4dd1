#include "common/input/number_file.h"

#include <gtest/gtest.h>

#include "tests/support/status_checks.h"

namespace hailstone {
namespace {

using Outcome = LoggedTask::Outcome;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

std::vector<std::string> StartsIn(const std::string& bytes, const std::string& column = "") {
  std::vector<std::string> starts;
  Must(Must(NumberFile::Parse(bytes, column)).ForEachStart([&](const ListedStart& start) {
    starts.push_back(start.n.get_str());
    return absl::OkStatus();
  }));
  return starts;
}

// As "line:true " or "line:false " for each claim.
std::string ClaimsIn(const std::string& bytes) {
  std::string claims;
  Must(Must(NumberFile::Parse(bytes)).ForEachStart([&](const ListedStart& start) {
    for (const Claim& claim : start.claims) {
      const bool holds = Holds(claim, start.n, collatz::FollowTrajectory(start.n));
      claims += std::to_string(start.line) + (holds ? ":true " : ":false ");
    }
    return absl::OkStatus();
  }));
  return claims;
}

std::vector<LoggedTask> TasksIn(const std::string& bytes) {
  std::vector<LoggedTask> tasks;
  Must(Must(NumberFile::Parse(bytes)).ForEachTask([&](const LoggedTask& task) {
    tasks.push_back(task);
    return absl::OkStatus();
  }));
  return tasks;
}

std::string InUtf16(const std::string& ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char character : ascii) bytes += {character, '\0'};
  return bytes;
}

TEST(NumberFile, EveryOrdinaryFormGivesTheSameStarts) {
  const std::string forms[] = {
      "27\n1161\n1117065\n",
      "\uFEFF27\r\n\r\n1161 # a comment\r\n  1117065",
      "27\r1161\r1117065\r",
      InUtf16("n\tdelay\r\n27\t111\r\n1161\t181\r\n1117065\t527\r\n"),
      "Records for n below 2^21\n27\n1,161\n1,117,065\n",
      "27\n1 161\n1\u00A0117\u202F065\n",
      "N\n27\n1,161\n1,117065\n",
      "27;;\n1'161;;\n1_117_065;;\n",
      "3^3\n0x489\n1117065.0\n",
      "# A006877\n9 27\n10 1161\n11\t1,117,065\n",
      "n a(n)\n9 27\n10 1161\n11 1117065\n",
      "n,delay\n27,111\n\"1,161\",181\n\"1,117,065\",527\n",
      "Exported 2024-01-02;;\n;;\nDelay;N;Note\n111;27;\"a;\nb\"\n181;1.161;\n527;1.117.065;c\n",
      "note,n\n\"Big\" one,27\n\"a,\n\n# b\n\",1161\n5\" disk,\"1,117,065\"\n",
      "n,note\n27,\"left open\n1161,\"b\"\n=\"1117065\",\"c, \"\"d\"\"\"\n",
      "n,,\n\"27\",,\n\"1,161\" # a comment\n1117065\n",
      std::string("\xFE\xFF\0002\0007\0\n\0001\x20\x2F\0001\0006\0001\0\n", 20) +
          std::string("\0001\0001\0001\0007\0000\0006\0005\0#\xD8\x3D\xDE\0", 20),
      "#,n\n1,=\"27\"\n2,'1161\n#,n\n3,1117065,\n",
      "\t\tdelay\tN\n1\t111\t70\t27\n2\t181\t115\t1161\n3\t527\t333\t1117065\n",
      "| n | delay |\n|---|---|\n| 27 | 111 |\n| 1161 | 181 |\n| 1117065 | 527 |\n",
      "      n  delay\n     27    111\n   1161    181\n1117065    527\n",
      "27, 1161, 1117065\n",
      "27, 1,161, 1,117,065, ...\n",
      "[27,1161,1117065]",
      "A006877 Some records.\n27, 1161,\n1117065\n",
      ("%I A006877 M0748\n%S A006877 27,\n1161,\n%T A006877 1117065\n%N A006877 n = 3, 4\n"
       "%O A006877 1,2\n"),
      "# OEIS\nA006877 ,27,1161,1117065,\n",
      "On Monday you wrote:\n> > n,delay\n> > 27,111\n>\n> > 1161,181\n> > 1117065,527\n",
      "3³\n1\u200B161\n1.117065×10⁶\n",
      ("27\n1\xA0"
       "161\n1117065\n"),
      "N: 27   Delay: 111\nN: 1,161   Delay: 181\nN: 1 117 065   Delay: 527\n",
      "12:00:01 new record n=27, steps=111\n12:00:02 new record n=1161 (steps=181)\nn = 1117065\n",
      "a(9) = 27\na(10) = 1161\na(11) = 1117065\n",
      "27\t111\n1,161\t181\n1,117,065\t527\n",
      "27 111\n1,161 181\n1,117,065 527\n",
      "27,111\n1161,181\n1117065,527\n",
      "111;27\n181;1161\n527;1117065\n",
      "9 27 111\n10 1161 181\n11 1117065 527\n",
      "1,27\n2,1161\n3,1117065\n",
      "27,9232\n1161,190996\n1117065,2974984576\n",
      "n,start\n9,27\n10,1161\n11,1117065\n",
      "n,A006877(n)\n3,27\n2,1161\n1,1117065\n",
      "Number,A006877\n9,27\n10,1161\n11,1117065\n",
      "n,record,delay\n9,27,111\n21,1161,181\n45,1117065,527\n",
      "n,seed\n27,1\n1161,2\n1117065,3\n",
      "n delay verdict\n27 111 record 9\n1161 181 beaten by 1\n1117065 527 -\n",
      "start,delay\n27,1\n1161,2\n1117065,3\n",
      "Rang;Zahl;Schritte\n9;27;111\n21;1161;181\n45;1117065;527\n",
      "Zahl,Finder\n27,a\n1161,b\n1117065,c\n",
      "Finder,Number,Year\na,27,1990\nb,1161,1991\nc,1117065,1992\n",
      ("| Below | **Holder** | Steps |\n|--|--|--|\n| 10^2 | 27 | 111 |\n| 2^11 | 1161 | 181 |\n"
       "| 2^21 | 1117065 | 527 |\n"),
      "#\tDelay\tN\tLevel\tRemark\n9\t111\t27\t0\n21\t181\t1,161\t2\tx\n45\t527\t1,117065\t1\n",
      "Start values\n9 27\n10 1161\n11 1117065\n",
      "# number, one a line\n27,\n1,161,\n1117065,\n",
      "Start Delay\n27 112\n1161 182\n1117065 528\n",
      "# start year\n27 1990\n1161 1991\n1117065 1992\n",
      (" steps = 70 found: (0 << 64) | 27\r\nOverflow! nStart = 1161\r\n"
       " STEPS = 333 FOUND: (0 << 64) | 1,117,065")};
  for (const std::string& form : forms) {
    EXPECT_THAT(StartsIn(form), ElementsAre("27", "1161", "1117065")) << form;
  }
}

TEST(NumberFile, NamesTheLineAndTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"27\n2.80191E+19\n", "line 2: '2.80191E+19' looks rounded"},
      {"n;d\n2,80191E+19;1\n", "line 2: '2,80191E+19' looks rounded"},
      {"27\n\nabc\n", "line 3: 'abc' is not a number"},
      {"27\n0\n", "line 2: '0' is not positive"},
      {"27\n1.161\n", "line 2: '1.161' is not a whole number"},
      {"28019077177231758495.0\n", "line 1: '28019077177231758495.0' is not a whole number"},
      {"27\n2024-01-02\n", "line 2: '2024-01-02' looks like a date"},
      {"n,delay\n#REF!,111\n54,112\n", "line 2: '#REF!' is not a number"},
      {"#N/A\n54\n", "line 1: '#N/A' is not a number"},
      {"n,delay\n1,161,181\n", "line 2: the row has 3 cells"},
      {"n,delay\n,181\n", "line 2: the n column is empty"},
      {"n,delay\n27,111\n116", "line 3: the row is cut short"},
      {"n,delay\n\"27,111\n", "line 2: a quote is not closed"},
      {"from,to\n27,54\n",
       "no column named n: say which of 'from, to' holds the starts with --column"},
      {"27;54\n97;31\n", "line 1: there are several columns"},
      {"27 97 871 6171\n", "line 1: this may be a list or one row of a table"},
      {"6171,262\n77031,351\n", "with --column, from 1 to 2"},
      {"27,111,70\nn,delay,shortcut_delay\n54,112,71\n",
       "line 1: a number stands above the header"},
      {"27,111\n54,112\n1,161,181\n", "line 3: the row has 3 cells and the first row 2"},
      {"129,171,231,313,327,649,703,871\n", "may be a list or one number"},
      {"129,171,231,313,\n327,649,703,871\n", "may be a list or one number"},
      {"1,117,06\n", "neither a list nor digits grouped"},
      {"2^5 million\n", "line 1: '2^5 million' is not a number"},
      {"NaN,0\n27,111\n54,112\n", "line 1: 'NaN' is not a number"},
      {"2,80191E+19\n", "looks rounded"},
      {"27\nN: 54\n", "line 1: '27' does not label one start"},
      {"%S A000001 0,1,1\n", "line 1: '0' is not positive"},
      {"54\nn,delay\n27,111\n", "line 1: a number stands above the header"},
      {"1 1\n2 2\n4 6\n", "line 3: index 4 follows 2"},
      {"15 231\n16 313\n", "line 1: '15 231' may be grouped digits or a b-file"},
      {"TASK_ID = 5\n steps = 9 found: (0 << 64) | 2x\n", "line 2: cannot read the start"},
      {std::string("PK\3\4\0\0", 6), "not a text file"},
      {InUtf16("27\n54").substr(0, 11), "UTF-16 text is damaged or cut short at byte 10"},
      {InUtf16("27\n") + "\x70\x65", "line 2: '数' is not a number"},
      {std::string(2 << 20, '1'), "is too large"},
      {"TASK_ID = 1\nTASK_ID = 2^128\n", "line 2: the task's ids are not numbers below"},
      {"nStart = 3^600000\n", "line 1: cannot read the start"},
      {"# nothing\n", "holds no numbers"}};
  for (const auto& [bytes, cause] : cases) {
    EXPECT_THAT(NumberFile::Parse(bytes), FailsWith(absl::StatusCode::kInvalidArgument, cause));
  }
  std::string crowded = "n=1\nn=27";
  for (int i = 0; i < 33; ++i) crowded += " steps=111";
  EXPECT_THAT(NumberFile::Parse(crowded + "\nn=54\n"),
              FailsWith(absl::StatusCode::kInvalidArgument, "line 2: "));
}

TEST(NumberFile, SaysWhereItsReadingIsInDoubt) {
  const std::pair<const char*, const char*> cases[] = {
      {"27\n28019077177231700000\n", "line 2: every long number has only zeros"},
      {"2.80191e19\n", "may have been rounded"},
      {"27,112\n54,113\n", "read as one number"},
      {"871,703,649\n", "may be a list"},
      {"27,111\n", "read as a start and its figures"},
      {"n,delay\n27,many\n", "line 2: a claim is not compared"},
      {"n,hops\n27,500\n", "line 2: column 'hops' is not compared"},
      {"n,start\n9,27\n10,54\n", "taken from column 'start', not column 'n'"},
      {"27 111\n28 18\n29 19\n", "a b-file needs --column 2"},
      {"27 112\n28 19\n", "read as a b-file's index and number"},
      {"l27\n54\n", "taken for a title"}};
  for (const auto& [bytes, doubt] : cases) {
    EXPECT_THAT(Must(NumberFile::Parse(bytes)).warnings(), ::testing::Contains(HasSubstr(doubt)));
  }
  EXPECT_THAT(Must(NumberFile::Parse("Title\nn\n1e20\n28019077177231758495\n")).warnings(),
              ElementsAre());
}

TEST(NumberFile, TakesNoChanceAgreementForATable) {
  // 3 takes 7 steps, and 7 takes 16.
  EXPECT_THAT(StartsIn("1 2\n2 3\n3 7\n"), ElementsAre("2", "3", "7"));
  EXPECT_THAT(StartsIn("6 9\n7 16\n"), ElementsAre("9", "16"));
  EXPECT_THAT(StartsIn("3, 7, 16\n"), ElementsAre("3", "7", "16"));
  EXPECT_THAT(StartsIn("97, 7, 16, 27, 5\n"), ElementsAre("97", "7", "16", "27", "5"));
  EXPECT_THAT(StartsIn("28,019,077,177,231,758,495\n"), ElementsAre("28019077177231758495"));
  EXPECT_EQ(ClaimsIn("id,n\n1,2\n2,27\n"), "");
}

TEST(NumberFile, ReadsTheColumnThatIsAskedFor) {
  const std::pair<const char*, const char*> cases[] = {
      {"from,to\n5,27\n6,1161\n", "To"},
      {"from,to\n5,27\n6,1161\n", "2"},
      {"n;Größe à peu près\n5;27\n6;1161\n", "Größe à peu près"},
      {"| a | b |\n|---|---|\n| 27 | 5 |\n| 1161 | 6 |\n", "1"},
      {"27 5\n1,161 6\n", "1"},
      {"ann,27\nbob,1161\n", "2"},
      {"27\n1161\n", "1"},
      {"n=5 m=27\nn=6 m=1161\n", "m"}};
  for (const auto& [bytes, column] : cases) {
    EXPECT_THAT(StartsIn(bytes, column), ElementsAre("27", "1161")) << bytes;
  }
  for (const auto& [column, cause] : {std::pair("3", "past the last column, 2"),
                                      {"0", "counts from 1"},
                                      {"until", "no header has a column named 'until'"}}) {
    EXPECT_THAT(NumberFile::Parse("from,to\n5,27\n", column),
                FailsWith(absl::StatusCode::kInvalidArgument, cause));
  }
}

TEST(NumberFile, FindsWhatIsClaimed) {
  const std::pair<const char*, const char*> cases[] = {
      {"n,delay\n27,112\n54,112\n1,0\n3,\n", "2:false 3:true 4:true "},
      {"n,delay,shortcut_delay\n27,70,111\n", "2:false 2:false "},
      {"n,steps\n27,70\n", "2:true "},
      {"n,steps\n27,96\n703,133\n", "2:true 3:false "},
      {"n,peak,glide\n27,4616,59\n27,111,111\n", "2:true 2:true 3:false 3:false "},
      {"n;delay\n29343216830623;1.265\n", "2:true "},
      {"n,year,odd_steps\n27,1990,41\n", "2:true "},
      {"n,odd_steps,strength\n27,42,-5\n27,41,5\n", "2:false 2:true 3:true 3:false "},
      {"n;residue;gamma\n993;1,253142;8.9\n993;1.25;8.8\n", "2:true 2:true 3:true 3:true "},
      {"n,completeness\n27,0.585714\n27,0.585716\n", "2:true 3:false "},
      {"n,glide,shortcut_glide\n27,59,96\n27,96,59\n", "2:false 2:false 3:true 3:true "},
      {"n,length\n27,112\n54,113\n97,118\n", "2:true 3:true 4:false "},
      {"n,stopping time\n27,96\n", "2:true "},
      {"n,A006577(n)\n27,112\n28,19\n", "2:false 3:false "},
      {"start,delay\n111,27\n112,54\n118,97\n", "2:false 3:false 4:false "},
      {"n=27 length=500\nn=27 length=112\n", "1:false 2:true "},
      {"27 111\n28 18\n29 18\n30 19\n31 106\n", "1:true 2:true 3:true 4:false 5:true "},
      {"27,111\n54,113\n", "1:true 2:false "},
      {"27\t9232\n255\t13120\n", "1:true 2:true "},
      {"N: 27  Odd steps: 41  Delay: 112\n", "1:true 1:false "}};
  for (const auto& [bytes, claims] : cases) EXPECT_EQ(ClaimsIn(bytes), claims) << bytes;
  for (const std::string name : {"length", "Delay (steps)", "iterations", "total stopping time",
                                 "Total-Stopping-Time", "delay(n)", "Max"}) {
    EXPECT_EQ(ClaimsIn("n," + name + "\n27,500\n"), "2:false ") << name;
    EXPECT_EQ(ClaimsIn("n=27 " + name + "=500\n"), "1:false ") << name;
  }
}

TEST(NumberFile, SaysWhenAClaimMayHaveEscaped) {
  for (const char* bytes :
       {"27,112\n", "27, 112\n", "27\t112\n", "n,delay\n27,?\n", "27 112\n28 19\n29 19\n",
        "27 111\n28 9999\n", "1,1\n2,2\n3,8\n4,3\n", "27 111 9999\n", "n,hops\n27,500\n",
        "n,delay,top\n27,111,\n54,112,5\n", "n=27 hops=500\n", "n=27 takes 500 steps\n"}) {
    EXPECT_TRUE(Must(NumberFile::Parse(bytes)).may_hide_claims()) << bytes;
  }
  EXPECT_TRUE(Must(NumberFile::Parse("27,112\n", "1")).may_hide_claims());
  for (const char* bytes :
       {"77,031\n", "6171, 77031\n", "n\n27,112\n", "27,111\n", "1 1\n2 2\n3 3\n4 6\n",
        "9 27 111\n10 54 112\n", "n,start\n9,27\n", "rank,n,year,found\n9,27,1990,1990-01-02\n",
        "12:00:01 n=27 at=12:00\n"}) {
    EXPECT_FALSE(Must(NumberFile::Parse(bytes)).may_hide_claims()) << bytes;
  }
}

TEST(NumberFile, TellsWhichLoggedTasksFinished) {
  const auto begins = [](int task) {
    return "TASK_ID_KERNEL2 = 7\nTASK_ID = " + std::to_string(task) +
           "\nTASK_ID must be less than 65536\n  kernel2 is starting: 1.0e+00 seconds elapsed\n";
  };
  const std::string ends = "  Elapsed wall time is 1.2e+01 seconds\n\n";
  const auto has = [](Outcome outcome) { return Field(&LoggedTask::outcome, outcome); };

  const std::string log =
      begins(1) + "  OVERFLOW: (14 << 64) | 15878637600418383643\n" + begins(2) + ends;
  const std::vector<LoggedTask> tasks = TasksIn(log);
  ASSERT_THAT(tasks, ElementsAre(has(Outcome::kUnfinished), has(Outcome::kFinished)));
  EXPECT_EQ(tasks[1].task_id_kernel2 + " " + tasks[1].task_id, "7 2");
  EXPECT_THAT(StartsIn(log), ElementsAre("274133054632352106267"));

  EXPECT_THAT(TasksIn(begins(1) + begins(2) + ends + ends),
              ElementsAre(has(Outcome::kFinished), has(Outcome::kFinished)));
  EXPECT_THAT(TasksIn(begins(1) + begins(2) + begins(3) + ends + ends),
              ElementsAre(has(Outcome::kUnknown), has(Outcome::kUnknown), has(Outcome::kUnknown)));
}

}  // namespace
}  // namespace hailstone
