#include "cli/worker/rest.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "os/files.h"
#include "os/power.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/status_checks.h"

namespace hailstone::cli {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::Pair;

void WriteFact(const std::filesystem::path& path, const std::string& text) {
  Must(os::MakePrivateFolder(path.parent_path()));
  Must(os::WriteFileAtomically(path, text + "\n"));
}

TEST(Hours, HoldTheirStartAndNotTheirEnd) {
  const Hours hours = Must(Hours::Parse("22:30-7, 12 – 13:05"));
  EXPECT_EQ(hours.ToString(), "22:30-07:00,12:00-13:05");
  for (int minute = 0; minute < 24 * 60; ++minute) {
    const bool inside = minute < 420 || (minute >= 720 && minute < 785) || minute >= 1350;
    EXPECT_EQ(hours.Include(minutes(minute)), inside) << minute;
    EXPECT_TRUE(Must(Hours::Parse("0-24")).Include(minutes(minute)));
    EXPECT_EQ(Must(Hours::Parse("24:00-01:00")).Include(minutes(minute)), minute < 60);
    EXPECT_EQ(Must(Hours::Parse("23-0")).Include(minutes(minute)), minute >= 1380);
  }
}

TEST(Hours, ThatAreUnclearAreRefused) {
  for (const char* text :
       {"22", "10pm-7am", "2200-0700", "1-24:01", "1:60-3", "1:5-3", "1-2-3", "1-2,"}) {
    EXPECT_THAT(Hours::Parse(text), FailsWith(absl::StatusCode::kInvalidArgument, "24-hour"))
        << text;
  }
  for (const char* text : {"8-08:00", "24-0", "24-24"}) {
    EXPECT_THAT(Hours::Parse(text), FailsWith(absl::StatusCode::kInvalidArgument, "ends when"));
  }
}

TEST(Power, OnlyTheMachinesOwnBatteryWithoutAChargerCounts) {
  const ScratchFolder scratch;
  const std::filesystem::path& supplies = scratch.path();
  WriteFact(supplies / "mouse/type", "Battery");
  WriteFact(supplies / "mouse/scope", "Device");
  WriteFact(supplies / "mouse/status", "Discharging");
  EXPECT_FALSE(os::IsOnBattery(supplies));
  WriteFact(supplies / "BAT0/type", "Battery");
  WriteFact(supplies / "BAT0/status", "Not charging");
  EXPECT_FALSE(os::IsOnBattery(supplies));
  WriteFact(supplies / "BAT0/status", "Discharging");
  WriteFact(supplies / "charger/type", "USB");
  WriteFact(supplies / "charger/online", "0");
  EXPECT_TRUE(os::IsOnBattery(supplies));
  WriteFact(supplies / "charger/online", "1");
  EXPECT_FALSE(os::IsOnBattery(supplies));
}

TEST(DrmUse, GivesEachProcessItsBusiestEngine) {
  const ScratchFolder scratch;
  const std::filesystem::path& processes = scratch.path();
  for (const char* id : {"10", "11"}) {
    Must(os::MakePrivateFolder(processes / id / "fd"));
    std::filesystem::create_symlink("/dev/dri/renderD128", processes / id / "fd/5");
  }
  os::DrmUse use(processes);
  const auto sample_at = [&](int64_t second) {
    WriteFact(processes / "10/fdinfo/5",
              absl::StrCat("drm-driver:\tamdgpu\ndrm-engine-capacity-gfx:\t2\ndrm-engine-gfx:\t",
                           second * 600'000'000, " ns\ndrm-engine-dec:\t", second * 1000, " ns"));
    WriteFact(processes / "11/fdinfo/5",
              absl::StrCat("drm-driver:\txe\ndrm-cycles-rcs:\t", second * 25,
                           "\ndrm-total-cycles-rcs:\t", 7000 + second * 100));
    return use.Sample(std::chrono::steady_clock::time_point(seconds(second)));
  };
  EXPECT_THAT(sample_at(50), testing::IsEmpty());
  EXPECT_THAT(sample_at(53), ElementsAre(Pair(10, DoubleEq(0.6)), Pair(11, DoubleEq(0.25))));
}

constexpr int kStrangersId = 1 << 23;  // Above any real process's.

TEST(GpuRivals, AreOthersThatUseMuchUntilAMinuteAfter) {
  GpuRivals rivals(/*ids_may_differ=*/false);
  const std::chrono::steady_clock::time_point start;
  const os::GpuShares desktop = {{getpid(), 0.9}, {kStrangersId, 0.1}};
  const os::GpuShares game = {{kStrangersId, 0.5}};
  EXPECT_FALSE(rivals.Present(desktop, {desktop}, start));
  EXPECT_TRUE(rivals.Present(game, {}, start));
  EXPECT_TRUE(rivals.Present({}, {}, start + seconds(59)));
  EXPECT_FALSE(rivals.Present({}, {}, start + seconds(60)));
  EXPECT_TRUE(rivals.Present({}, {{}, game}, start + seconds(61)));
}

TEST(GpuRivals, AreNotTheProcessesOfTheWorkersDevices) {
  const pid_t child = fork();
  if (child == 0) _exit(0);  // It stays in /proc until it is waited for.
  GpuRivals rivals(/*ids_may_differ=*/false);
  EXPECT_FALSE(rivals.Present({{child, 1}}, {{{child, 1}}}, {}));
  waitpid(child, nullptr, 0);
  EXPECT_TRUE(rivals.Present({{child, 1}}, {}, {}));
}

TEST(GpuRivals, AreNotTheWorkerUnderItsHostsId) {
  GpuRivals rivals(/*ids_may_differ=*/true);
  const std::chrono::steady_clock::time_point start;
  const os::GpuShares alone = {{kStrangersId, 0.9}};
  EXPECT_FALSE(rivals.Present({}, {alone, alone}, start));
  EXPECT_TRUE(rivals.Present({}, {{{kStrangersId, 0.5}, {kStrangersId + 1, 0.5}}}, start));
  // While it rests, whoever is there is someone else.
  EXPECT_TRUE(rivals.Present({}, {alone}, start + minutes(5)));
}

}  // namespace
}  // namespace hailstone::cli
