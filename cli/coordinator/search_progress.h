#pragma once

#include <chrono>
#include <deque>
#include <string>

#include "hailstone/v1/operator.pb.h"

namespace hailstone::cli {

// Tells the user how a search goes, on standard error: in one line that is rewritten on a
// terminal, and otherwise in a log line now and then.
class SearchProgress {
 public:
  // `job` is what was asked for, which may be only part of `campaign`.
  SearchProgress(const v1::CollatzJob& job, const v1::Campaign& campaign, bool rewrites_line);

  // Says what the search takes for granted, and where it resumes.
  void Introduce(const v1::Campaign& campaign) const;
  void Show(const v1::Campaign& campaign);
  // Makes way for other output.
  void Clear();
  void Conclude(const v1::Campaign& campaign) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Sample {
    Clock::time_point time;
    double work_done;
  };

  std::string Describe(const v1::Campaign& campaign) const;
  double ElapsedSeconds() const;

  const bool has_range_;
  const bool is_listing_;
  const bool rewrites_line_;
  const double done_before_;
  double total_;
  const Clock::time_point started_at_ = Clock::now();
  Clock::time_point log_at_;
  std::deque<Sample> samples_;
  bool line_shown_ = false;
};

}  // namespace hailstone::cli
