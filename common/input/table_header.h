// Finds where a table begins, and what parts its cells.
#pragma once

#include <optional>
#include <string>

#include "common/input/table.h"

namespace hailstone {

// In the order in which they are tried. The space stands for any run of white space.
inline constexpr char kDelimiters[] = {'\t', ';', '|', ',', ' '};

// The column of that name. For no name it is `a(n)`, beside which `n` is an index, or else `n`.
std::optional<size_t> ColumnNamed(const CsvRow& header, const std::string& name);

// The table under the first line in which ColumnNamed finds `name`.
absl::StatusOr<std::optional<Table>> TableWithColumn(TextLines lines, const std::string& name);

// A table whose header is known only by its place: words, above as many cells with a number among
// them. If it has a known name in it, it may be a comment, as "# N Delay" is.
std::optional<Table> TableUnderWords(TextLines lines);

// `rows` must hold one.
Table TableWithoutHeader(TextLines rows, char delimiter);
char LikeliestDelimiter(const TextLine& row);

}  // namespace hailstone
