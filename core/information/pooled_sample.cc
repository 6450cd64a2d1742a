#include "core/information/pooled_sample.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/checks.h"
#include "core/base/random.h"
#include "core/information/common_grid.h"
#include "core/information/replicates.h"
#include "core/information/unround.h"

namespace graphinfo {

absl::StatusOr<TwoSamples> Stack(const Points& x, const Points& y,
                                 const Context& context) {
  RETURN_IF_ERROR(CheckPoints(x, 2, context).status());
  RETURN_IF_ERROR(CheckPoints(y, 2, context).status());
  RETURN_IF_ERROR(CheckSameColumns(x, y));
  const size_t n = x.size() + y.size();
  const size_t d = x.dimensions();
  TwoSamples both{{n, d}, {std::vector<uint32_t>(n), 2}};
  RETURN_IF_ERROR(context.ParallelEach(n, d, [&](size_t i) {
    std::copy_n(i < x.size() ? x.row(i) : y.row(i - x.size()), d,
                both.points.row(i));
    both.labels.of_row[i] = i < x.size() ? 0 : 1;
  }));
  return both;
}

absl::StatusOr<PooledSample> PooledSample::Make(const Points& x,
                                                const Labels& labels,
                                                const PoolingOptions& options,
                                                Context& context) {
  PooledSample sample;
  sample.seed_ = options.seed;
  ASSIGN_OR_RETURN(std::vector<Levels> columns, FindAllLevels(x, context));
  size_t rounded = 0;
  for (size_t j = 0;
       j < columns.size() && options.round_alike && !context.stopped(); ++j)
    rounded += RoundAlike(labels, columns[j]) ? 1 : 0;
  if (rounded > 0) {
    context.Warn("rounded_alike",
                 absl::StrCat("in ", rounded, " of ", columns.size(),
                              " columns one sample has more digits than the "
                              "other, and was rounded to match"));
  }
  ASSIGN_OR_RETURN(sample.ties_, GroupRows(std::move(columns), context));
  if (options.drop_copies)
    RETURN_IF_ERROR(
        DropReplicates(sample.ties_, labels.of_row, options.seed, context));
  RETURN_IF_ERROR(sample.AddVertices(labels, 1, context));
  sample.classes_coincide_ = sample.ClassesCoincide();

  if (options.drop_copies && !sample.LooksDiscrete()) {
    ASSIGN_OR_RETURN(const Thinning thinning,
                     FindThinning(sample.ties_, context));
    if (thinning.atom_size > 1)
      RETURN_IF_ERROR(sample.DropCopies(labels, thinning.atom_size, context));
  }
  RETURN_IF_ERROR(sample.Place(options.scaling, context));
  return sample;
}

absl::Status PooledSample::DropCopies(const Labels& labels, size_t atom_size,
                                      Context& context) {
  const size_t rows = size();
  RETURN_IF_ERROR(AddVertices(labels, atom_size, context));
  if (std::ranges::min(class_sizes_) < 2)
    return AddVertices(labels, 1, context);
  WarnOfCopies(size(), rows, context);
  return absl::OkStatus();
}

// A group of under `whole_from` rows keeps one of them, drawn at random.
absl::Status PooledSample::AddVertices(const Labels& labels, size_t whole_from,
                                       const Context& context) {
  RandomStream random(seed_, "copies", digest_);
  groups_.clear();
  tallies_.clear();
  rows_.clear();
  group_of_.clear();
  class_sizes_.assign(labels.classes, 0);
  std::vector<uint32_t> members;
  RETURN_IF_ERROR(context.SerialEach(ties_.groups(), 8, [&](size_t g) {
    groups_.push_back({static_cast<uint32_t>(rows_.size()),
                       static_cast<uint32_t>(tallies_.size())});
    members.clear();
    for (const uint32_t row : ties_.group(g))
      members.push_back(labels.of_row[row]);
    if (!std::ranges::is_sorted(members)) std::ranges::sort(members);
    if (members.size() < whole_from)
      members = {members[random.Below(members.size())]};
    for (size_t i = 0; i < members.size(); ++i) {
      if (i == 0 || members[i] != members[i - 1])
        tallies_.push_back({members[i], 0});
      ++tallies_.back().count;
      ++class_sizes_[members[i]];
      rows_.push_back(ties_.group(g)[0]);
      group_of_.push_back(g);
    }
    for (size_t t = groups_.back().first_tally; t < tallies_.size(); ++t) {
      digest_ = Digest(Digest(digest_, tallies_[t].label), tallies_[t].count);
    }
  }));
  groups_.push_back({static_cast<uint32_t>(rows_.size()),
                     static_cast<uint32_t>(tallies_.size())});
  return absl::OkStatus();
}

bool PooledSample::ClassesCoincide() const {
  for (size_t g = 0; g < ties_.groups(); ++g) {
    for (const Tally& tally : Tallies(g)) {
      if (tally.count * size() != class_sizes_[tally.label] * GroupSize(g))
        return false;
    }
  }
  return true;
}

// Copying repeats a row within its class, and overlap repeats it alike in each.
// Rows that fall unevenly among classes are drawn from a discrete law, however
// far apart they are, and how often each recurs is the evidence.
bool PooledSample::LooksDiscrete() const {
  size_t repeated = 0;
  size_t uneven = 0;
  for (size_t g = 0; g < ties_.groups(); ++g) {
    repeated += GroupSize(g) > 1 ? 1 : 0;
    uneven += Tallies(g).front().count != Tallies(g).back().count ? 1 : 0;
  }
  return 30 * uneven > repeated;
}

absl::Status PooledSample::Place(Scaling scaling, const Context& context) {
  const size_t d = ties_.columns.size();
  std::vector<double> spreads(d);
  std::vector<double> centres(d);
  std::vector<double> least_gaps(d, std::numeric_limits<double>::infinity());
  RETURN_IF_ERROR(context.ParallelFor(d, 1, [&](size_t j, size_t) {
    const Levels& levels = ties_.columns[j];
    spreads[j] = levels.Spread();
    centres[j] = levels.Median();
    for (size_t i = 1; i < levels.size(); ++i) {
      least_gaps[j] =
          std::min(least_gaps[j], levels.values[i] - levels.values[i - 1]);
    }
  }));
  const double widest = std::ranges::max(spreads);
  const bool uneven = std::ranges::any_of(spreads, [&](double spread) {
    return spread > 0 && 4 * spread < widest;
  });
  rescaled_ =
      scaling == Scaling::kAlways || (scaling == Scaling::kIfUneven && uneven);
  for (size_t j = 0; j < d; ++j) {
    if (!rescaled_ || spreads[j] == 0) spreads[j] = 1;
    least_gaps[j] /= spreads[j];
  }
  resolution_ = widest > 0 ? std::ranges::min(least_gaps) : 1;

  places_ = Matrix<double>(ties_.groups(), d);
  return context.ParallelEach(ties_.groups(), 8 * d, [&](size_t g) {
    for (size_t j = 0; j < d; ++j)
      places_(g, j) = (ties_.value(g, j) - centres[j]) / spreads[j];
  });
}

bool PooledSample::has_ties() const {
  return std::ranges::any_of(ties_.columns, [](const Levels& levels) {
    return levels.size() > 1 && levels.has_ties();
  });
}

absl::StatusOr<Matrix<double>> PooledSample::Vertices(
    size_t draw, const Context& context) const {
  const size_t d = places_.columns();
  Matrix<double> points(size(), d);
  RETURN_IF_ERROR(context.ParallelFor(
      places_.rows(), Context::RowGrain(4 * d), [&](size_t begin, size_t end) {
        RandomStream random(seed_, "ties", Digest(draw, begin));
        std::vector<double> direction(d);
        for (size_t g = begin; g < end; ++g) {
          const double* place = places_.row(g);
          double magnitude = 0;
          for (size_t j = 0; j < d; ++j) {
            direction[j] = random.Uniform() - 0.5;
            magnitude = std::max(magnitude, std::abs(place[j]));
          }
          // Long enough that rounding does not merge the group's points again.
          const auto count = static_cast<double>(GroupSize(g));
          const double length =
              std::max(0x1p-18 * resolution_, 0x1p-46 * magnitude * count);
          for (size_t i = 0; i < GroupSize(g); ++i) {
            const double along =
                length * (static_cast<double>(i) + random.Uniform()) / count;
            double* point = points.row(groups_[g].first_vertex + i);
            for (size_t j = 0; j < d; ++j)
              point[j] = place[j] + along * direction[j];
          }
        }
      }));
  return points;
}

std::vector<uint32_t> PooledSample::DrawLabels() const {
  RandomStream random(seed_, "labels", digest_);
  std::vector<uint32_t> labels;
  labels.reserve(size());
  for (size_t g = 0; g < ties_.groups(); ++g) {
    for (const Tally& tally : Tallies(g))
      labels.insert(labels.end(), tally.count, tally.label);
    if (Tallies(g).size() > 1)
      random.Shuffle(std::span(labels).last(GroupSize(g)));
  }
  return labels;
}

double PooledSample::CrossChance(size_t a, size_t b) const {
  const size_t g = group_of_[a];
  const size_t h = group_of_[b];
  const size_t self = g == h ? 1 : 0;  // One of the group's labels is taken.
  const auto others = Tallies(h);
  auto other = others.begin();
  size_t alike = 0;
  for (const Tally& tally : Tallies(g)) {
    while (other != others.end() && other->label < tally.label) ++other;
    if (other != others.end() && other->label == tally.label)
      alike += tally.count * (other->count - self);
  }
  return 1 - static_cast<double>(alike) /
                 static_cast<double>(GroupSize(g) * (GroupSize(h) - self));
}

void PooledSample::AddLabelChances(size_t a, size_t b, double weight,
                                   Matrix<double>& table) const {
  const size_t g = group_of_[a];
  const size_t h = group_of_[b];
  const size_t self = g == h ? 1 : 0;
  const double each =
      weight / static_cast<double>(GroupSize(g) * (GroupSize(h) - self));
  for (const Tally& first : Tallies(g)) {
    for (const Tally& second : Tallies(h)) {
      const bool alike = first.label == second.label;
      const double chance =
          each * first.count *
          static_cast<double>(second.count - (alike ? self : 0));
      table(first.label, second.label) += chance;
      if (!alike) table(second.label, first.label) += chance;
    }
  }
}

}  // namespace graphinfo
