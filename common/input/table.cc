#include "common/input/table.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/input/content_lines.h"
#include "common/text.h"

namespace hailstone {
namespace {

absl::Status CheckWidth(const Table& table, const CsvRow& row, const TextLine& line) {
  const bool has_header = table.header.width > 0;
  // Where spaces part the cells, text in a later column may hold spaces too.
  const bool spills_text =
      table.delimiter == ' ' && (!row.ends_in_number || !LooksNumeric(row[table.width - 1]));
  // With no header to go by, a short row suggests that the commas group digits.
  const bool too_short = !has_header && table.delimiter == ',' && row.width < table.width;
  const bool too_long =
      row.filled_width > table.width && !spills_text && (has_header || row.ends_in_number);
  if (too_short || too_long) {
    return RefuseLine(line.number, absl::StrCat("the row has ", row.filled_width, " cells and the ",
                                                has_header ? "header " : "first row ", table.width,
                                                "; grouped digits need quotes around them"));
  }
  if (row.width < table.width && !line.ended)
    return RefuseLine(line.number, "the row is cut short");
  return absl::OkStatus();
}

absl::Status VisitRows(const Table& table, const TableColumns& columns, CellVisitor visit) {
  const std::string name(table.header[columns.start]);
  TextLines rows = table.rows;
  while (const std::optional<TextLine> line = PeekContent(rows)) {
    const std::optional<CsvRow> row = TakeCsvRow(rows, table.delimiter);
    if (!row) return RefuseLine(line->number, "a quote is not closed");
    StartCell start{line->number, BareCell((*row)[columns.start])};
    // Files joined end to end repeat the header.
    if (!name.empty() && absl::EqualsIgnoreCase({start.text.data(), start.text.size()}, name))
      continue;
    RETURN_IF_ERROR(CheckWidth(table, *row, *line));
    if ((*row)[columns.start].empty()) {
      return RefuseLine(line->number, name.empty()
                                          ? absl::StrCat("column ", columns.start + 1, " is empty")
                                          : "the " + Printable(name) + " column is empty");
    }
    for (const auto& [column, kind] : columns.claims) {
      const std::string_view claim = BareCell((*row)[column]);
      if (!claim.empty() && claim != "-") start.claims.push_back({kind, claim});
    }
    for (const size_t column : columns.unknown) {
      if (column >= row->width || start.uncompared.size() == kMostUncomparedNames) break;
      if (LooksLikeFigure((*row)[column])) start.uncompared.push_back(NameOfColumn(table, column));
    }
    RETURN_IF_ERROR(visit(start));
  }
  return absl::OkStatus();
}

}  // namespace

std::string NameOfColumn(const Table& table, size_t column) {
  const std::string_view name = table.header[column];
  return "column " + (name.empty() ? absl::StrCat(column + 1) : Quoted(name));
}

CellReader TableCells(Table table, TableColumns columns) {
  return [table = std::move(table), columns = std::move(columns)](CellVisitor visit) {
    return VisitRows(table, columns, visit);
  };
}

}  // namespace hailstone
