// Tells what a table's columns hold. Names say it where they can. Otherwise arithmetic does: if the
// figures of one column are the delays, glides or peaks of another's, that other holds the starts.
#pragma once

#include <gmpxx.h>

#include <optional>
#include <vector>

#include "common/input/table.h"

namespace hailstone {

// It looks only at the first rows and columns, and at short numbers in plain digits.
class TableSurvey {
 public:
  explicit TableSurvey(Table table);

  // The one column that others bear out as the starts.
  std::optional<size_t> ProvenStarts() const;

  // That, or the one with a name for starts, or the only one that can hold them.
  absl::StatusOr<size_t> FindStarts(Doubts& doubts) const;

  // Whether in every row the second figure is the delay of the first.
  bool IsAllDelays() const;

  // Whether more than half of the rows, and more than one, have the delay of `starts` in `column`.
  bool IsMostlyDelays(size_t starts, size_t column) const;

  // Whether two columns that pass for ranks and starts might be starts and false delays.
  bool MayBeStartsAndDelays() const;

  absl::StatusOr<CellReader> Cells(size_t starts) const;

 private:
  struct Figure {
    bool looks_numeric = false;
    std::optional<mpz_class> value;
    std::optional<collatz::Trajectory> path;
  };

  // The rows in which that claim holds, or 0 if all of them could be chance.
  size_t Agreement(size_t starts, size_t column, ClaimKind kind) const;
  std::optional<ClaimKind> ProvenClaim(size_t starts, size_t column) const;
  std::optional<ClaimKind> ClaimIn(size_t starts, size_t column) const;
  // Up or down by one, as ranks do. A lone row passes.
  bool Counts(size_t column) const;
  bool MayHoldStarts(size_t column) const;
  size_t StartsDespiteName(size_t named) const;

  Table table_;
  size_t width_;
  std::vector<std::vector<Figure>> rows_;
};

}  // namespace hailstone
