#include "core/graphon/block_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/base/checks.h"
#include "core/graphon/block_moves.h"

namespace graphinfo {
namespace {

// A fit this far below the best has no weight.
constexpr double kNegligible = 15;

// The smaller the graph, the more starts it can afford.
struct Effort {
  explicit Effort(size_t work)
      : starts(work < 1500     ? 6
               : work < 20'000 ? 2
                               : 1),
        moves(work < 1500     ? 6
              : work < 20'000 ? 3
                              : 1),
        window(work < 1500     ? BlockOptions::kMost
               : work < 20'000 ? 3
                               : 1),
        finish_all(work < 20'000) {}

  size_t starts;    // Spectral ones, for each number of blocks.
  size_t moves;     // Splits, and merges, of each fit.
  size_t window;    // Moves lead to within this of the chosen number.
  bool finish_all;  // Otherwise a fit that cannot be the best is left rough.
};

class Search {
 public:
  Search(const BlockData& data, const BlockOptions& options, bool free_prior,
         const Context& context)
      : data_(data),
        options_(options),
        free_prior_(free_prior),
        context_(context),
        effort_(data.arcs() + data.size()) {}

  size_t tried() const { return fits_.size(); }
  size_t Chosen() const {
    if (options_.num_blocks) return *options_.num_blocks - 1;
    return std::ranges::max_element(fits_, {}, &BlockFit::bound) -
           fits_.begin();
  }

  absl::Status Extend(size_t most) {
    // Sweeps and moves cost more as the search goes on to more blocks.
    if (tried() > 0)
      effort_ = Effort((data_.arcs() + data_.size()) * most * most /
                       BlockOptions::kFirstTried / BlockOptions::kFirstTried);
    if (embedding_.columns() < data_.sides().size() * most) {
      ASSIGN_OR_RETURN(embedding_, data_.Embed(most, context_));
    }
    std::vector<Start> starts;
    for (size_t blocks = most; blocks > tried(); --blocks) {
      for (size_t s = 0; s < (blocks == 1 ? 1 : effort_.starts); ++s) {
        starts.push_back(
            {blocks, [this, blocks, s] {
               const size_t columns =
                   std::min(embedding_.columns(),
                            data_.sides().size() * (blocks + s / 2));
               return KMeans(embedding_, columns, blocks,
                             {options_.seed, "blocks", 8 * blocks + s});
             }});
      }
    }
    fits_.resize(most);
    moved_.resize(most);
    return Try(starts);
  }

  absl::Status SplitAndMerge() {
    for (;;) {
      // Even tasks split a fit, and odd ones merge it.
      std::vector<size_t> tasks;
      const size_t chosen = Chosen();
      for (size_t task = 0; task < 2 * tried(); ++task) {
        const size_t to = task % 2 == 0 ? task / 2 + 1 : task / 2 - 1;
        if (to == 0 || to >= tried() || to + effort_.window < chosen ||
            to > chosen + effort_.window)
          continue;
        if (!std::exchange(moved_[task / 2][task % 2], true))
          tasks.push_back(task);
      }
      if (tasks.empty()) return absl::OkStatus();
      std::vector<std::vector<Assignments>> moves(tasks.size());
      RETURN_IF_ERROR(
          context_.ParallelFor(tasks.size(), 1, [&](size_t t, size_t) {
            const BlockFit& fit = fits_[tasks[t] / 2];
            moves[t] = tasks[t] % 2 == 0
                           ? Splits(data_, embedding_, fit, effort_.moves)
                           : Merges(data_, fit, effort_.moves);
          }));
      std::vector<Start> starts;
      for (size_t t = 0; t < tasks.size(); ++t) {
        for (Assignments& move : moves[t])
          starts.push_back({tasks[t] / 2 + (tasks[t] % 2 == 0 ? 2 : 0),
                            [&move] { return std::move(move); }});
      }
      RETURN_IF_ERROR(Try(starts));
    }
  }

  absl::StatusOr<BlockFits> Finish() {
    // A block too many is often best left empty, which no split would find.
    for (size_t k = 1; k < tried(); ++k) {
      const BlockFit& fewer = fits_[k - 1];
      const double emptied =
          fewer.bound() - std::log1p(static_cast<double>(data_.size()) /
                                     static_cast<double>(k));
      if (!fewer.frozen() && fits_[k].bound() < emptied &&
          emptied > fits_[Chosen()].bound() - kNegligible)
        RETURN_IF_ERROR(Try({{k + 1, [&] { return fewer.assignments(); }}}));
    }
    const double best = fits_[Chosen()].bound();
    RETURN_IF_ERROR(context_.ParallelTry(tried(), [&](size_t k) {
      return effort_.finish_all
                 ? fits_[k].Improve(1000, 1e-7, -INFINITY, context_)
                 : fits_[k].Improve(100, 1e-8 * std::abs(best), best, context_);
    }));
    const size_t chosen = Chosen();
    return BlockFits{std::move(fits_), chosen};
  }

 private:
  struct Start {
    size_t blocks;
    std::function<Assignments()> make;
  };

  // A few sweeps show which starts are worth finishing.
  absl::Status Try(const std::vector<Start>& starts) {
    constexpr size_t kBatchCells = 40'000'000;
    const size_t batch =
        std::max<size_t>(2, kBatchCells / (data_.size() * tried()));
    for (size_t first = 0; first < starts.size(); first += batch) {
      std::vector<BlockFit> fits(std::min(batch, starts.size() - first));
      RETURN_IF_ERROR(context_.ParallelTry(fits.size(), [&](size_t s) {
        const Start& start = starts[first + s];
        fits[s] = BlockFit(data_, start.make(), start.blocks, free_prior_);
        return fits[s].Improve(effort_.finish_all ? 8 : 1, Tolerance(fits[s]),
                               -INFINITY, context_);
      }));
      RETURN_IF_ERROR(Race(fits));
      for (BlockFit& fit : fits) Keep(std::move(fit));
    }
    return absl::OkStatus();
  }

  // Sweeps each fit while it may yet reach its goal: the best of as many
  // blocks, or on a large graph the best of all, which rises as the leaders go
  // on.
  absl::Status Race(std::vector<BlockFit>& fits) const {
    const bool together = !effort_.finish_all && !options_.num_blocks;
    const auto sweeps = [&] {
      size_t count = 0;
      for (const BlockFit& fit : fits) count += fit.history().size();
      return count;
    };
    for (size_t lap = 0, before = 0;
         lap < (together ? 50 : 1) && sweeps() > before; ++lap) {
      before = sweeps();
      std::vector<double> goals;
      goals.reserve(tried());
      for (const BlockFit& fit : fits_) goals.push_back(fit.bound());
      for (const BlockFit& fit : fits)
        goals[fit.blocks() - 1] =
            std::max(goals[fit.blocks() - 1], fit.bound());
      if (together) std::ranges::fill(goals, std::ranges::max(goals));
      RETURN_IF_ERROR(context_.ParallelTry(fits.size(), [&](size_t s) {
        const double slack = effort_.finish_all ? 2 : 0;
        return fits[s].Improve(together ? 2 : 100, Tolerance(fits[s]),
                               goals[fits[s].blocks() - 1] - slack, context_);
      }));
    }
    return absl::OkStatus();
  }

  static double Tolerance(const BlockFit& fit) {
    return 1e-3 + 1e-6 * std::abs(fit.bound());
  }

  void Keep(BlockFit fit) {
    const size_t k = fit.blocks() - 1;
    if (fit.bound() <= fits_[k].bound()) return;
    if (fit.bound() > fits_[k].bound() + 30 * Tolerance(fit)) moved_[k] = {};
    fits_[k] = std::move(fit);
    if (effort_.finish_all) return;
    const size_t chosen = Chosen();
    const double best =
        std::ranges::max_element(fits_, {}, &BlockFit::bound)->bound();
    for (size_t other = 0; other < tried(); ++other) {
      if (other != chosen && fits_[other].bound() < best - 2 * kNegligible)
        fits_[other].Freeze();
    }
  }

  const BlockData& data_;
  const BlockOptions& options_;
  bool free_prior_;
  const Context& context_;
  Effort effort_;
  Matrix<double> embedding_;
  std::vector<BlockFit> fits_;
  // Whether each fit has been split, and merged.
  std::vector<std::array<bool, 2>> moved_;
};

}  // namespace

std::vector<double> BlockFits::Bounds() const {
  std::vector<double> bounds;
  bounds.reserve(fits.size());
  for (const BlockFit& fit : fits) bounds.push_back(fit.bound());
  return bounds;
}

std::vector<double> BlockFits::Weights() const {
  std::vector<double> weights = LogPosteriorOfBlocks(Bounds());
  for (double& weight : weights) weight = std::exp(weight);
  return weights;
}

absl::StatusOr<BlockFits> FitBlockModels(const BlockData& data,
                                         const BlockOptions& options,
                                         Context& context) {
  const int wanted = options.max_blocks.value_or(
      options.num_blocks
          ? std::clamp(*options.num_blocks, 0, BlockOptions::kMost - 1) + 1
          : BlockOptions::kFirstTried);
  RETURN_IF_ERROR(CheckBetween("max_blocks", wanted, 1, BlockOptions::kMost));
  const size_t first = std::min<size_t>(wanted, data.size());
  RETURN_IF_ERROR(CheckBetween("num_blocks", options.num_blocks.value_or(1), 1,
                               static_cast<int64_t>(first)));
  const size_t last =
      options.max_blocks || options.num_blocks
          ? first
          : std::min<size_t>(BlockOptions::kMostUnasked, data.size());
  std::optional<Search> search(std::in_place, data, options, false, context);
  bool free_prior = false;
  for (size_t most = first; most > search->tried();) {
    RETURN_IF_ERROR(search->Extend(most));
    RETURN_IF_ERROR(search->SplitAndMerge());
    // Near sqrt(n) blocks the fixed prior merges them. Far below, a fitted one
    // would only cost time.
    const size_t blocks = search->Chosen() + 1;
    if (!free_prior && blocks > 4 && 9 * blocks * blocks > data.size()) {
      free_prior = true;
      search.emplace(data, options, true, context);
    }
    if (blocks + 1 >= most) most = std::min(last, most + most / 2);
  }
  if (!options.num_blocks && search->Chosen() + 1 == last && last < data.size())
    context.Warn("most_blocks",
                 absl::StrCat("the best number of blocks is the most tried, ",
                              last, "; a larger max_blocks may fit better"));
  return search->Finish();
}

}  // namespace graphinfo
