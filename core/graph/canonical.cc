#include "core/graph/canonical.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/base/random.h"

namespace graphinfo {
namespace {

uint64_t Mix(uint64_t colour, uint64_t more) {
  return Scramble(Scramble(colour + 1) + more);
}

uint64_t BitsOf(double weight) {
  return std::bit_cast<uint32_t>(static_cast<float>(weight));
}

class Colouring {
 public:
  // Twins have the same neighbours, so any order of them is as good.
  explicit Colouring(const SparseMatrix<double>& a)
      : a_(a), colours_(a.rows()), hops_(a.rows()), sorted_(a.rows()) {
    for (const bool joined : {false, true}) {
      for (uint32_t i = 0; i < a.rows(); ++i)
        sorted_[i] = {Around(i, [](uint32_t j) { return j; }) +
                          (joined ? Mix(i, BitsOf(1)) : 0),
                      i};
      std::ranges::sort(sorted_);
      for (size_t place = 0, rank = 0; place < sorted_.size(); ++place) {
        rank = Tied(place) ? rank + 1 : 0;
        colours_[sorted_[place].second] += Mix(rank, joined ? 1 : 0);
      }
    }
  }

  const std::vector<uint64_t>& colours() const { return colours_; }

  // Splits colours by those of the neighbours. Returns the smallest tie left.
  std::vector<uint32_t> Refine() {
    constexpr int kRounds = 24;
    constexpr size_t kMostWork = 600'000'000;
    size_t known = 0;
    for (int round = 0; round < kRounds; ++round) {
      work_ += a_.starts.back() + 30 * a_.rows();
      if (work_ > kMostWork) return {};
      for (uint32_t i = 0; i < a_.rows(); ++i)
        sorted_[i] = {Mix(colours_[i],
                          Around(i, [&](uint32_t j) { return colours_[j]; })),
                      i};
      std::ranges::sort(sorted_);
      size_t count = 0;
      for (size_t place = 0; place < sorted_.size(); ++place) {
        colours_[sorted_[place].second] = sorted_[place].first;
        count += Tied(place) ? 0 : 1;
      }
      if (count == a_.rows() || std::exchange(known, count) == count) break;
    }
    std::vector<uint32_t> smallest;
    std::vector<uint32_t> tie;
    for (size_t place = 0; place <= sorted_.size(); ++place) {
      if (!Tied(place)) {
        if (tie.size() > 1 &&
            (smallest.empty() || tie.size() < smallest.size()))
          smallest = tie;
        tie.clear();
      }
      if (place < sorted_.size()) tie.push_back(sorted_[place].second);
    }
    return smallest;
  }

  // Colours the nodes by their distance from one of the tie, which is chosen by
  // what it sees, since a tie may hold nodes that are not alike.
  void Break(const std::vector<uint32_t>& tie) {
    constexpr size_t kMostLooks = 400'000'000;
    const auto marked = [&](uint32_t i) { return colours_[i] + hops_[i]; };
    std::pair<uint64_t, uint32_t> best = {~uint64_t{0}, tie[0]};
    for (const uint32_t start : tie) {
      if (looks_ > kMostLooks) break;
      uint64_t view = 0;
      Search(start);
      for (const uint32_t i : reached_)
        view += Mix(marked(i), Around(i, marked));
      best = std::min(best, {view, start});
    }
    Search(best.second);
    for (const uint32_t i : reached_) colours_[i] = Scramble(marked(i));
  }

 private:
  bool Tied(size_t place) const {
    return place > 0 && place < sorted_.size() &&
           sorted_[place].first == sorted_[place - 1].first;
  }

  template <typename Colour>
  uint64_t Around(uint32_t i, Colour colour) const {
    uint64_t sum = 0;
    for (size_t k = a_.starts[i]; k < a_.starts[i + 1]; ++k)
      sum += Mix(colour(a_.indices[k]), BitsOf(a_.values[k]));
    return sum;
  }

  // Hops count from 1.
  void Search(uint32_t start) {
    for (const uint32_t i : reached_) hops_[i] = 0;
    reached_ = {start};
    hops_[start] = 1;
    for (size_t next = 0; next < reached_.size(); ++next) {
      const uint32_t i = reached_[next];
      looks_ += 2 + a_.starts[i + 1] - a_.starts[i];
      for (size_t k = a_.starts[i]; k < a_.starts[i + 1]; ++k) {
        if (hops_[a_.indices[k]] != 0) continue;
        hops_[a_.indices[k]] = hops_[i] + 1;
        reached_.push_back(a_.indices[k]);
      }
    }
  }

  const SparseMatrix<double>& a_;
  std::vector<uint64_t> colours_;
  std::vector<uint32_t> hops_;
  std::vector<uint32_t> reached_;
  std::vector<std::pair<uint64_t, uint32_t>> sorted_;
  size_t work_ = 0;
  size_t looks_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<uint32_t>> CanonicalOrder(
    const SparseMatrix<double>& matrix, const Context& context) {
  Colouring colouring(matrix);
  for (auto tie = colouring.Refine(); !tie.empty(); tie = colouring.Refine()) {
    RETURN_IF_ERROR(context.status());
    colouring.Break(tie);
  }
  std::vector<float> sums(matrix.rows());
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] = static_cast<float>(
        std::reduce(matrix.values.data() + matrix.starts[i],
                    matrix.values.data() + matrix.starts[i + 1]));
  std::vector<uint32_t> order(matrix.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t i) {
    return std::tuple(sums[i], colouring.colours()[i], i);
  });
  return order;
}

}  // namespace graphinfo
