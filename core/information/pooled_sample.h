#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/status.h"
#include "core/information/labels.h"
#include "core/information/ties.h"

namespace graphinfo {

// Two samples as one, labelled 0 and 1.
struct TwoSamples {
  Matrix<double> points;
  Labels labels;
};
absl::StatusOr<TwoSamples> Stack(const Points& x, const Points& y,
                                 const Context& context);

enum class Scaling {
  kNone,
  // Each column is divided by its spread (Levels::Spread).
  kAlways,
  // The same, but only where spreads differ more than fourfold, as they do
  // when columns are in different units.
  kIfUneven,
};

struct PoolingOptions {
  Scaling scaling = Scaling::kNone;
  // A copied row is its own nearest neighbour, which fakes a difference
  // between classes, or hides one if the copy is in the other class.
  bool drop_copies = false;
  uint64_t seed = 0;
  // For two samples; see common_grid.h.
  bool round_alike = false;
};

// Labelled points, ready for graphs that know nothing of the labels or of the
// order of the rows.
//
// The points are the graph's vertices, in dictionary order. Ties in distance
// are broken by seeded noise far below the data's resolution. Equal points are
// strung along a short line, so that they form a path and not a star.
class PooledSample {
 public:
  static absl::StatusOr<PooledSample> Make(const Points& x,
                                           const Labels& labels,
                                           const PoolingOptions& options,
                                           Context& context);

  size_t size() const { return rows_.size(); }
  std::span<const size_t> class_sizes() const { return class_sizes_; }
  std::span<const Levels> columns() const { return ties_.columns; }
  bool rescaled() const { return rescaled_; }
  // Whether some column repeats a value, so that the noise may matter.
  bool has_ties() const;
  // Whether every distinct row has the same share of each class.
  bool classes_coincide() const { return classes_coincide_; }

  // Each `draw` breaks the ties afresh.
  absl::StatusOr<Matrix<double>> Vertices(size_t draw,
                                          const Context& context) const;

  // The input row that a vertex stands for.
  uint32_t row(size_t vertex) const { return rows_[vertex]; }
  // Equal points share a number, below groups().
  uint32_t group(size_t vertex) const { return group_of_[vertex]; }
  size_t groups() const { return ties_.groups(); }
  // A label for each vertex; equal points take theirs in a random order.
  std::vector<uint32_t> DrawLabels() const;
  // The chance, over that order, that two vertices have different labels.
  double CrossChance(size_t a, size_t b) const;
  // Adds the chance of each pair of labels, times `weight`, to a symmetric
  // table.
  void AddLabelChances(size_t a, size_t b, double weight,
                       Matrix<double>& table) const;

 private:
  // Equal points, at consecutive vertices.
  struct Group {
    uint32_t first_vertex;
    uint32_t first_tally;
  };
  // A label and how often a group has it.
  struct Tally {
    uint32_t label;
    uint32_t count;
  };

  size_t GroupSize(size_t g) const {
    return groups_[g + 1].first_vertex - groups_[g].first_vertex;
  }
  std::span<const Tally> Tallies(size_t g) const {
    return {tallies_.data() + groups_[g].first_tally,
            tallies_.data() + groups_[g + 1].first_tally};
  }

  absl::Status DropCopies(const Labels& labels, size_t atom_size,
                          Context& context);
  absl::Status AddVertices(const Labels& labels, size_t whole_from,
                           const Context& context);
  bool ClassesCoincide() const;
  bool LooksDiscrete() const;
  absl::Status Place(Scaling scaling, const Context& context);

  Ties ties_;
  uint64_t seed_ = 0;
  std::vector<Group> groups_;  // With an end marker.
  std::vector<Tally> tallies_;
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> group_of_;
  std::vector<size_t> class_sizes_;
  bool classes_coincide_ = false;
  // A digest of the tallies. Labels are drawn from a stream named by it, or
  // one seed would favour the same pattern on every table of few levels.
  uint64_t digest_ = 0;

  Matrix<double> places_;  // Of the groups, centred and scaled.
  double resolution_ = 0;  // No two places are closer.
  bool rescaled_ = false;
};

}  // namespace graphinfo
