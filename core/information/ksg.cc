#include "core/information/ksg.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/base/special.h"
#include "core/spatial/ball_count.h"
#include "core/spatial/neighbors.h"

namespace graphinfo {
namespace {

class Balls {
 public:
  Balls(const Points& table, const KsgOptions& options, const Context& context)
      : table_(table),
        options_(options),
        context_(context),
        radii_(table.size()),
        inside_(table.size()) {}

  absl::Status Find() {
    const size_t n = table_.size();
    size_t depth =
        std::min(options_.k + std::min(options_.window, options_.k), n - 1);
    ASSIGN_OR_RETURN(Neighbors near,
                     NearestNeighbors(table_, Search(depth), context_));
    std::vector<uint32_t> open(n);
    RETURN_IF_ERROR(context_.ParallelEach(n, depth, [&](size_t i) {
      open[i] = Settle(i, near, i) ? kSettled : i;
    }));
    // Where the window took too many of the neighbours, look further.
    while (std::erase(open, kSettled), !open.empty()) {
      depth = std::min({4 * depth, options_.k + 2 * options_.window + 1, n});
      const size_t batch = 4 * n / depth + 256;
      for (size_t first = 0; first < open.size(); first += batch) {
        const std::span rows = std::span(open).subspan(
            first, std::min(batch, open.size() - first));
        ASSIGN_OR_RETURN(near, NearestNeighbors(table_, Gather(table_, rows),
                                                Search(depth), context_));
        RETURN_IF_ERROR(
            context_.ParallelEach(rows.size(), depth, [&](size_t q) {
              if (Settle(rows[q], near, q) || depth == n) rows[q] = kSettled;
            }));
      }
    }
    return CountEquals();
  }

  // The sum of psi(N) over the points that have a ball.
  double Total(std::span<const uint32_t> counts) const {
    return context_.Sum(counts.size(), [&](size_t i) {
      return inside_[i] == 0 ? 0 : WholeDigamma(counts[i]);
    });
  }
  double JointTotal() const { return Total(inside_); }
  absl::StatusOr<double> TotalIn(std::span<const size_t> columns) const {
    ASSIGN_OR_RETURN(const Matrix<double> part,
                     SelectColumns(table_, columns, context_));
    ASSIGN_OR_RETURN(const Buffer<uint32_t> counts, Count(part));
    return Total(counts);
  }

  // A class of one has no ball. It tells its class only if it lies far from
  // the rest in x, and then it is alone in all of N(x y), N(x) and N(y).
  absl::StatusOr<double> LonerTotal(std::span<const size_t> x_columns) const {
    std::vector<uint32_t> loners;
    RETURN_IF_ERROR(context_.SerialEach(inside_.size(), 1, [&](size_t i) {
      if (inside_[i] == 0) loners.push_back(i);
    }));
    if (loners.empty()) return 0;
    ASSIGN_OR_RETURN(const Matrix<double> x,
                     SelectColumns(table_, x_columns, context_));
    ASSIGN_OR_RETURN(
        const Neighbors near,
        NearestNeighbors(x, Gather(x, loners), Search(2), context_));
    return context_.Sum(loners.size(), [&](size_t q) {
      const size_t other = near.rows(q, 1);
      const bool alone = inside_[other] >= std::min<size_t>(options_.k, 3) &&
                         near.distances(q, 1) > 4 * radii_[other];
      return alone ? WholeDigamma(x.rows()) - WholeDigamma(1) : 0;
    });
  }

 private:
  static constexpr uint32_t kSettled = ~uint32_t{0};

  static NeighborOptions Search(size_t k) {
    return {static_cast<int>(k), Norm::kMax};
  }

  // Sets a row's ball from its list of neighbours. False if that is too short.
  bool Settle(size_t row, const Neighbors& near, size_t list) {
    radii_[row] = options_.resolution;
    inside_[row] = 0;
    for (size_t j = 0; j < near.rows.columns(); ++j) {
      if (near.distances(list, j) >= options_.apart) return true;
      const auto other = static_cast<size_t>(near.rows(list, j));
      if (std::max(row, other) - std::min(row, other) <= options_.window)
        continue;
      radii_[row] = std::max(near.distances(list, j), options_.resolution);
      if (++inside_[row] == options_.k) return true;
    }
    return false;
  }

  absl::Status CountEquals() {
    const auto among_equals = [&](size_t i) {
      return inside_[i] > 0 && radii_[i] == options_.resolution;
    };
    if (context_.Sum(table_.size(), among_equals) == 0)
      return context_.status();
    Buffer<double> kept = std::exchange(radii_, Buffer<double>(table_.size()));
    std::ranges::fill(radii_, options_.resolution);
    ASSIGN_OR_RETURN(const Buffer<uint32_t> equals, Count(table_));
    radii_ = std::move(kept);
    return context_.ParallelEach(table_.size(), 1, [&](size_t i) {
      if (among_equals(i)) inside_[i] = equals[i];
    });
  }

  absl::StatusOr<Buffer<uint32_t>> Count(const Points& part) const {
    const size_t n = part.size();
    const size_t d = part.dimensions();
    Buffer<uint32_t> counts(n);
    if (d == 0) {
      std::ranges::fill(counts, n);
    } else {
      ASSIGN_OR_RETURN(counts, CountWithin(part, radii_, context_));
    }
    const size_t window = options_.window;
    if (window == 0) return counts;
    RETURN_IF_ERROR(context_.ParallelEach(n, window * (d + 1), [&](size_t i) {
      uint32_t ignored = 0;
      for (size_t t = i - std::min(i, window); t < std::min(i + window + 1, n);
           ++t)
        ignored +=
            ReducedDistance<Norm::kMax>(part.row(i), part.row(t), d) < radii_[i]
                ? 1
                : 0;
      counts[i] -= ignored - 1;
    }));
    return counts;
  }

  const Points& table_;
  const KsgOptions& options_;
  const Context& context_;
  Buffer<double> radii_;
  Buffer<uint32_t> inside_;  // N(x y z); 0 for a point without a ball.
};

}  // namespace

absl::StatusOr<double> Ksg(const Points& table, const Variables& variables,
                           const KsgOptions& options, const Context& context) {
  RETURN_IF_ERROR(CheckNeighborCount(table, static_cast<int>(options.k)));
  Balls balls(table, options, context);
  RETURN_IF_ERROR(balls.Find());
  ASSIGN_OR_RETURN(const double z, balls.TotalIn(variables.Given()));
  absl::StatusOr<double> xz;
  absl::StatusOr<double> yz;
  Context::Fork([&] { xz = balls.TotalIn(variables.GivenAndX()); },
                [&] { yz = balls.TotalIn(variables.GivenAndY()); });
  RETURN_IF_ERROR(xz.status());
  RETURN_IF_ERROR(yz.status());
  ASSIGN_OR_RETURN(const double loners,
                   variables.given + options.window == 0
                       ? balls.LonerTotal(variables.GivenAndX())
                       : 0.0);
  const double total = (balls.JointTotal() + z) - (*xz + *yz) + loners;
  RETURN_IF_ERROR(context.status());
  return total / static_cast<double>(table.size());
}

}  // namespace graphinfo
