// Numbers with commas between them, as OEIS writes a sequence's terms.
#pragma once

#include <cstddef>
#include <string_view>

#include "common/input/start_cells.h"
#include "common/input/text_lines.h"

namespace hailstone {

// An entry in OEIS's internal format, or lines of its `stripped` file. Only the terms are read.
bool IsOeisEntry(TextLines lines);
CellReader OeisCells(TextLines lines);

// One line of terms, or several of which each but the last ends in a comma.
bool IsTermList(TextLines rows);
CellReader TermCells(TextLines rows);

// How many terms there are if each is digits alone and greater than the last, as in a run of
// records. Otherwise 0.
size_t RisingTerms(TextLines rows);

}  // namespace hailstone
