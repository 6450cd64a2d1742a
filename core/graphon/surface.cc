#include "core/graphon/surface.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/base/order.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

// A step's share of a cell.
struct Overlap {
  uint32_t cell;
  uint32_t step;
  double share;
};

// In order of cell. The widths may have any sum.
std::vector<Overlap> Overlaps(std::span<const double> widths, size_t cells) {
  const double scale =
      static_cast<double>(cells) / std::reduce(widths.begin(), widths.end());
  std::vector<Overlap> overlaps;
  double at = 0;
  double end = 0;
  for (uint32_t step = 0, cell = 0; step < widths.size(); ++step) {
    end = step + 1 < widths.size() ? end + scale * widths[step]
                                   : static_cast<double>(cells);
    while (at < end && cell < cells) {
      const double stop = std::min<double>(end, cell + 1);
      overlaps.push_back({cell, step, stop - at});
      at = stop;
      cell += stop == cell + 1 ? 1 : 0;
    }
  }
  return overlaps;
}

Matrix<double> Transposed(const Matrix<double>& x) {
  Matrix<double> other(x.columns(), x.rows());
  for (size_t i = 0; i < x.rows(); ++i) {
    for (size_t j = 0; j < x.columns(); ++j) other(j, i) = x(i, j);
  }
  return other;
}

struct Draw {
  // Adds a row of the surface to `means`, and of the drawn one to `drawn`, from
  // the column `first` on.
  void AddRow(uint32_t cell, uint32_t first, double* means, float* drawn,
              size_t stride) const {
    const auto from = [&](uint32_t own) {
      return std::ranges::lower_bound(overlaps, own, {}, &Overlap::cell);
    };
    const std::span columns(from(first), overlaps.end());
    for (const Overlap& row : std::span(from(cell), from(cell + 1))) {
      for (const Overlap& column : columns) {
        const double share = row.share * column.share;
        means[column.cell] += share * model->means(row.step, column.step);
        if (values.rows() > 0)
          drawn[column.cell * stride] +=
              static_cast<float>(share * values(row.step, column.step));
      }
    }
  }

  const StepPosterior* model = nullptr;
  std::vector<Overlap> overlaps;
  Matrix<double> values;
};

Draw DrawFrom(const StepPosterior& model, bool symmetric, size_t cells,
              RandomStream random) {
  const size_t blocks = model.sizes.size();
  const std::vector<uint32_t> order = ByDegree(model.means, model.sizes);
  std::vector<double> widths(blocks);
  for (size_t k = 0; k < blocks; ++k)
    widths[k] = std::exp(random.LogGamma(1 + model.sizes[order[k]]));
  Draw draw{&model, Overlaps(widths, cells), {model.draw ? blocks : 0, blocks}};
  for (Overlap& overlap : draw.overlaps) overlap.step = order[overlap.step];
  for (size_t k = 0; k < draw.values.rows(); ++k) {
    for (size_t l = 0; l < blocks; ++l)
      draw.values(k, l) =
          symmetric && l < k ? draw.values(l, k) : model.draw(k, l, random);
  }
  return draw;
}

// A cell that lies in the same step as the last in every draw has the same
// values. Takes those out of the draws, and returns what stands for each cell.
std::vector<uint32_t> DropRepeats(std::span<Draw> draws, size_t cells) {
  std::vector<uint32_t> kinds(cells);
  for (const Draw& draw : draws) {
    for (const auto& [before, own] : draw.overlaps | std::views::pairwise) {
      if (own.step != before.step || own.share != 1 || before.share != 1)
        kinds[own.cell] = 1;
    }
  }
  kinds[0] = 0;
  std::partial_sum(kinds.begin(), kinds.end(), kinds.begin());
  for (Draw& draw : draws) {
    std::erase_if(draw.overlaps, [&](const Overlap& own) {
      return own.cell > 0 && kinds[own.cell] == kinds[own.cell - 1];
    });
    for (Overlap& own : draw.overlaps) own.cell = kinds[own.cell];
  }
  return kinds;
}

}  // namespace

Matrix<double> MeanRows(const Matrix<double>& rows,
                        std::span<const double> widths, size_t cells) {
  auto means = Matrix<double>::Zeros(cells, rows.columns());
  for (const auto [cell, step, share] : Overlaps(widths, cells)) {
    for (size_t j = 0; j < rows.columns(); ++j)
      means(cell, j) += share * rows(step, j);
  }
  return means;
}

Matrix<double> StepSurface(const Matrix<double>& values,
                           std::span<const double> widths, size_t cells) {
  return Transposed(
      MeanRows(Transposed(MeanRows(values, widths, cells)), widths, cells));
}

std::vector<uint32_t> ByDegree(const Matrix<double>& values,
                               std::span<const double> widths) {
  std::vector<double> degrees(widths.size());
  for (size_t k = 0; k < degrees.size(); ++k)
    degrees[k] = Dot({values.row(k), widths.size()}, widths);
  std::vector<uint32_t> order(widths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t k) { return degrees[k]; });
  return order;
}

Matrix<double> Reordered(const Matrix<double>& values,
                         std::span<const uint32_t> order) {
  Matrix<double> moved(order.size(), order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    for (size_t j = 0; j < order.size(); ++j)
      moved(i, j) = values(order[i], order[j]);
  }
  return moved;
}

absl::StatusOr<Surface> AverageSurface(std::span<const StepPosterior> models,
                                       bool symmetric, size_t cells,
                                       uint64_t seed, const Context& context) {
  const size_t count = models[0].draw ? 1000 : 250;
  std::vector<Draw> draws(count);
  RETURN_IF_ERROR(context.ParallelEach(count, 1000, [&](size_t d) {
    // Each model gets its share of the draws exactly.
    double rest = (static_cast<double>(d) + 0.5) / static_cast<double>(count);
    size_t m = 0;
    while (m + 1 < models.size() && (rest -= models[m].weight) > 0) ++m;
    draws[d] = DrawFrom(models[m], symmetric, cells, {seed, "surface", d});
  }));
  const std::vector<uint32_t> kinds = DropRepeats(draws, cells);
  cells = kinds.back() + 1;
  const size_t band = models[0].draw ? cells : 0;
  Surface surface{
      Matrix<double>::Zeros(cells, cells), {band, band}, {band, band}};
  RETURN_IF_ERROR(context.ParallelFor(cells, 1, [&](size_t row, size_t) {
    const size_t first = symmetric ? row : 0;
    auto drawn = Matrix<float>::Zeros(cells, count);
    for (size_t d = 0; d < count; ++d)
      draws[d].AddRow(row, first, surface.mean.row(row), &drawn(0, d), count);
    for (size_t column = first; column < cells; ++column) {
      const double mean = surface.mean(row, column) /=
          static_cast<double>(count);
      if (band == 0) continue;
      const std::span values(drawn.row(column), count);
      Sort(values);
      surface.lower(row, column) = std::min<double>(mean, values[count / 40]);
      surface.upper(row, column) =
          std::max<double>(mean, values[count - 1 - count / 40]);
    }
  }));
  for (Matrix<double>* table :
       {&surface.mean, &surface.lower, &surface.upper}) {
    for (size_t i = 0; symmetric && i < table->rows(); ++i) {
      for (size_t j = 0; j < i; ++j) (*table)(i, j) = (*table)(j, i);
    }
    if (table->rows() > 0) *table = Reordered(*table, kinds);
  }
  return surface;
}

}  // namespace graphinfo
