#include "core/information/shuffles.h"

#include <algorithm>
#include <numeric>

#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

constexpr size_t kGroupSize = 4;
constexpr size_t kCandidates = 6;

}  // namespace

absl::StatusOr<Shuffles> Shuffles::Make(const Points& table,
                                        const Variables& variables,
                                        size_t block, const Context& context) {
  Shuffles shuffles;
  shuffles.first_y_ = variables.first_y();
  shuffles.block_ = block;
  if (variables.given == 0) return shuffles;
  const size_t n = table.size();
  ASSIGN_OR_RETURN(const Matrix<double> given,
                   SelectColumns(table, variables.Given(), context));
  ASSIGN_OR_RETURN(
      const Neighbors near,
      NearestNeighbors(given, {static_cast<int>(std::min(kCandidates, n - 1))},
                       context));
  std::vector<bool> taken(n);
  RETURN_IF_ERROR(context.SerialEach(n, 16, [&](size_t i) {
    if (taken[i]) return;
    const size_t full = shuffles.members_.size() + kGroupSize;
    const auto take = [&](size_t row) {
      if (taken[row] || shuffles.members_.size() == full) return;
      taken[row] = true;
      shuffles.members_.push_back(row);
    };
    take(i);
    for (size_t j = 0; j < near.rows.columns(); ++j) take(near.rows(i, j));
    shuffles.ends_.push_back(shuffles.members_.size());
  }));
  return shuffles;
}

std::vector<uint32_t> Shuffles::Sources(size_t n, RandomStream& random) const {
  std::vector<uint32_t> sources;
  if (members_.empty()) {
    // The blocks start at a random row, and wrap around.
    const size_t offset = random.Below(n);
    std::vector<uint32_t> blocks((n + block_ - 1) / block_);
    std::iota(blocks.begin(), blocks.end(), 0);
    random.Shuffle<uint32_t>(blocks);
    for (const size_t b : blocks) {
      for (size_t i = b * block_; i < std::min((b + 1) * block_, n); ++i)
        sources.push_back((i + offset) % n);
    }
    return sources;
  }
  std::vector<uint32_t> partners = members_;
  size_t begin = 0;
  for (const size_t end : ends_) {
    random.Shuffle(std::span(partners).subspan(begin, end - begin));
    begin = end;
  }
  sources.resize(n);
  for (size_t i = 0; i < n; ++i) sources[members_[i]] = partners[i];
  return sources;
}

absl::StatusOr<Matrix<double>> Shuffles::Apply(const Points& table,
                                               RandomStream random,
                                               const Context& context) const {
  const std::vector<uint32_t> sources = Sources(table.size(), random);
  const size_t d = table.dimensions();
  Matrix<double> shuffled(table.size(), d);
  RETURN_IF_ERROR(context.ParallelEach(table.size(), d, [&](size_t i) {
    for (size_t j = 0; j < d; ++j)
      shuffled(i, j) = table(j < first_y_ ? i : sources[i], j);
  }));
  return shuffled;
}

}  // namespace graphinfo
