#include "common/benchmark/host_remap.h"

#include <algorithm>
#include <limits>
#include <map>

namespace hailstone::benchmark {
namespace {

HostMesh StoreMesh(const RemapLayout& layout, const MeshLayout& mesh) {
  HostMesh stored{.cells = std::vector<MeshCell>(mesh.order.size()), .bins = mesh.edges.back()};
  std::ranges::transform(mesh.order, stored.cells.begin(), [&](uint32_t position) {
    return MeshCell{layout.origin + layout.unit * mesh.edges[position],
                    layout.origin + layout.unit * mesh.edges[position + 1]};
  });
  return stored;
}

uint32_t BinAt(const HostRemapInput& input, double x) {
  return static_cast<uint32_t>((x - input.origin) / input.unit);
}

double MassPassed(const MeshCell& source, double mass, const MeshCell& target) {
  const double overlap = std::min(source.high, target.high) - std::max(source.low, target.low);
  return overlap > 0 ? overlap * (mass / (source.high - source.low)) : 0;
}

template <typename Receive>
std::vector<double> ForEachTarget(const HostRemapInput& input, Receive receive) {
  std::vector<double> received(input.target.cells.size());
  std::ranges::transform(input.target.cells, received.begin(), receive);
  return received;
}

std::vector<double> ByAllPairs(const HostRemapInput& input) {
  return ForEachTarget(input, [&](const MeshCell& target) {
    double sum = 0;
    for (size_t s = 0; s < input.masses.size(); ++s) {
      sum += MassPassed(input.source.cells[s], input.masses[s], target);
    }
    return sum;
  });
}

// The middle of a span is its root, and the two sides are its subtrees.
struct KdNode {
  MeshCell cell;
  double mass;
};

void SplitAtMedians(std::span<KdNode> nodes) {
  if (nodes.size() < 2) return;
  const size_t middle = nodes.size() / 2;
  std::ranges::nth_element(nodes, nodes.first(middle).end(), {},
                           [](const KdNode& node) { return node.cell.low; });
  SplitAtMedians(nodes.first(middle));
  SplitAtMedians(nodes.subspan(middle + 1));
}

double MassFromTree(std::span<const KdNode> nodes, const MeshCell& target) {
  if (nodes.empty()) return 0;
  const size_t middle = nodes.size() / 2;
  const KdNode& root = nodes[middle];
  double sum = MassPassed(root.cell, root.mass, target);
  if (target.low < root.cell.low) sum += MassFromTree(nodes.first(middle), target);
  if (target.high > root.cell.high) sum += MassFromTree(nodes.subspan(middle + 1), target);
  return sum;
}

std::vector<double> ByKdTree(const HostRemapInput& input) {
  std::vector<KdNode> nodes(input.masses.size());
  for (size_t s = 0; s < nodes.size(); ++s) nodes[s] = {input.source.cells[s], input.masses[s]};
  SplitAtMedians(nodes);
  return ForEachTarget(input, [&](const MeshCell& target) { return MassFromTree(nodes, target); });
}

std::vector<double> ByCoveredBins(const HostRemapInput& input) {
  const std::vector<MeshCell>& sources = input.source.cells;
  std::vector<uint32_t> table(input.source.bins);
  for (uint32_t s = 0; s < sources.size(); ++s) {
    std::fill(table.begin() + BinAt(input, sources[s].low),
              table.begin() + BinAt(input, sources[s].high), s);
  }
  return ForEachTarget(input, [&](const MeshCell& target) {
    const uint32_t end = std::min(BinAt(input, target.high), input.source.bins);
    double sum = 0;
    for (uint32_t bin = BinAt(input, target.low); bin < end; ++bin) {
      const uint32_t s = table[bin];
      sum += input.unit * (input.masses[s] / (sources[s].high - sources[s].low));
    }
    return sum;
  });
}

std::vector<uint32_t> OrderByLowEdges(const HostRemapInput& input, const HostMesh& mesh) {
  constexpr uint32_t kNoCell = std::numeric_limits<uint32_t>::max();
  std::vector<uint32_t> table(mesh.bins, kNoCell);
  for (uint32_t i = 0; i < mesh.cells.size(); ++i) table[BinAt(input, mesh.cells[i].low)] = i;
  std::erase(table, kNoCell);
  return table;
}

std::vector<double> ByOrderingAndMerging(const HostRemapInput& input) {
  const std::vector<uint32_t> sources = OrderByLowEdges(input, input.source);
  std::vector<double> received(input.target.cells.size());
  auto next = sources.begin();
  for (const uint32_t t : OrderByLowEdges(input, input.target)) {
    const MeshCell& target = input.target.cells[t];
    for (; next != sources.end(); ++next) {
      received[t] += MassPassed(input.source.cells[*next], input.masses[*next], target);
      if (input.source.cells[*next].high > target.high) break;
    }
  }
  return received;
}

}  // namespace

HostRemapInput::HostRemapInput(const RemapLayout& layout)
    : origin(layout.origin),
      unit(layout.unit),
      source(StoreMesh(layout, layout.source)),
      target(StoreMesh(layout, layout.target)),
      masses(layout.source.order.size()) {
  const std::vector<uint32_t>& edges = layout.source.edges;
  std::ranges::transform(layout.source.order, masses.begin(), [&](uint32_t position) {
    return (edges[position + 1] - edges[position]) * layout.densities[position];
  });
}

std::vector<double> RemapOnHost(const std::string& variant, const HostRemapInput& input) {
  const std::map<std::string, decltype(&ByAllPairs)> methods = {
      {"host-brute-force", ByAllPairs},
      {"host-kd-tree", ByKdTree},
      {"host-hash1", ByCoveredBins},
      {"host-hash2", ByOrderingAndMerging}};
  return methods.at(variant)(input);
}

}  // namespace hailstone::benchmark
