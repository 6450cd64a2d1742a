#include "core/graph/spectrum.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/graph/components.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/subspace.h"

namespace graphinfo {
namespace {

// The rows and columns of a component, which `places` gets to number from 0.
// Its `rows` are put in order of length, a stretch at a time.
SparseMatrix<double> Block(const SparseMatrix<double>& a,
                           std::span<uint32_t> rows,
                           std::span<uint32_t> places) {
  constexpr size_t kStretch = 1024;
  const auto length = [&](uint32_t row) {
    return a.starts[row + 1] - a.starts[row];
  };
  for (size_t first = 0; first < rows.size(); first += kStretch)
    std::ranges::stable_sort(
        rows.subspan(first, std::min(kStretch, rows.size() - first)), {},
        length);
  SparseMatrix<double> block{.by_length = true};
  for (const uint32_t row : rows) {
    places[row] = block.rows();
    block.starts.push_back(block.starts.back() + length(row));
  }
  block.indices = Buffer<uint32_t>(block.starts.back());
  block.values = Buffer<double>(block.starts.back());
  for (size_t entry = 0; const uint32_t row : rows) {
    for (size_t k = a.starts[row]; k < a.starts[row + 1]; ++k, ++entry) {
      block.indices[entry] = places[a.indices[k]];
      block.values[entry] = a.values[k];
    }
  }
  return block;
}

}  // namespace

absl::Status CheckDenseSize(const Graph& graph, size_t most, const char* step) {
  if (graph.size() <= most) return absl::OkStatus();
  return TooLarge(graph.name(), ": has ", graph.size(),
                  " nodes; the limit for ", step, " is ", most);
}

absl::StatusOr<std::vector<double>> Spectrum(const Graph& graph, Operator kind,
                                             const Context& context) {
  RETURN_IF_ERROR(graph.CheckUndirected());
  RETURN_IF_ERROR(CheckDenseSize(graph, kMostDenseNodes, "a whole spectrum"));
  ASSIGN_OR_RETURN(const SparseMatrix<double> laplacian,
                   MakeOperator<double>(graph, kind, context));
  ASSIGN_OR_RETURN(std::vector<double> values,
                   SymmetricEigenvalues(Dense(laplacian)));
  for (double& value : values) value = std::max(value, 0.0);
  return values;
}

std::vector<double> NullVector(const Graph& graph, Operator kind) {
  std::vector<double> vector = kind == Operator::kLaplacian
                                   ? std::vector<double>(graph.size(), 1)
                                   : graph.Degrees();
  if (graph.edges() == 0) std::ranges::fill(vector, 1);
  const double total = std::reduce(vector.begin(), vector.end());
  for (double& entry : vector) entry = std::sqrt(entry / total);
  return vector;
}

absl::StatusOr<LowModes> FindLowModes(const Graph& graph, size_t count,
                                      const Context& context) {
  RETURN_IF_ERROR(graph.CheckUndirected());
  // The modes are the leading eigenvectors of 2 - L.
  ASSIGN_OR_RETURN(const SparseMatrix<double> flipped,
                   MakeOperator<double>(graph, Operator::kNormalizedLaplacian,
                                        context, -1, 2));
  const Components components(graph);
  const std::vector<double> degrees = graph.Degrees();
  std::vector<std::vector<uint32_t>> members(components.count());
  std::vector<double> volumes(components.count());
  std::vector<uint32_t> places(graph.size());
  for (uint32_t node = 0; node < graph.size(); ++node) {
    const uint32_t part = components.of_node[node];
    members[part].push_back(node);
    volumes[part] += degrees[node];
  }
  std::vector<LeadingPairs> parts(components.count());
  std::vector<std::tuple<double, size_t, size_t>> found;
  for (size_t part = 0; part < parts.size(); ++part) {
    if (members[part].size() == 1) continue;
    ASSIGN_OR_RETURN(parts[part],
                     At(graph.name(),
                        LargestEigenpairs(Block(flipped, members[part], places),
                                          count + 1, 2, context)));
    for (size_t k = 1; k < parts[part].values.size(); ++k)
      found.emplace_back(2 - parts[part].values[k], part, k);
  }
  std::ranges::sort(found);
  found.resize(std::min(found.size(), count));
  LowModes modes{{}, Matrix<double>::Zeros(graph.size(), found.size()), {}};
  for (const auto& [value, part, k] : found) {
    if (value < 1e-13)
      return Invalid(graph.name(),
                     ": some edges are too faint to tell from none, and hold "
                     "it together; leave them out");
    for (const uint32_t node : members[part])
      modes.vectors(node, modes.values.size()) =
          parts[part].vectors(places[node], k);
    modes.values.push_back(value);
    modes.volumes.push_back(volumes[part]);
  }
  return modes;
}

}  // namespace graphinfo
