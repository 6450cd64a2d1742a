#include "tests/support/clouds.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "core/base/random.h"

namespace graphinfo {
namespace {

// The value at row i and column j, from a standard normal z.
struct Cell {
  size_t i;
  size_t j;
  double z;
  RandomStream& random;

  double Level(size_t levels) const {
    return static_cast<double>(random.Below(levels));
  }
  double Cycle(size_t period) const { return static_cast<double>(i % period); }
  // Normal, and shared by all cells with the same key.
  static double Shared(size_t key) {
    return RandomStream(1, "shared", key).Normal();
  }
};

const std::map<std::string_view, double (*)(const Cell&)>& Shapes() {
  static const std::map<std::string_view, double (*)(const Cell&)> shapes = {
      {"gaussian", [](const Cell& c) { return c.z; }},
      {"uniform", [](const Cell& c) { return c.random.Uniform(); }},
      {"offset", [](const Cell& c) { return c.z + 1e9; }},
      {"clusters",
       [](const Cell& c) {
         return c.z + 1e3 * Cell::Shared(c.i % 7 * 1000 + c.j);
       }},
      {"remote_clusters",
       [](const Cell& c) { return c.z + 1e10 * c.Cycle(3); }},
      {"cauchy", [](const Cell& c) { return c.z / Cell::Shared(c.i); }},
      {"many_scales",
       [](const Cell& c) { return c.z * std::pow(1e-5, c.Cycle(25)); }},
      {"unequal_columns",
       [](const Cell& c) { return c.j % 2 == 0 ? c.z * 1e6 : c.z; }},
      {"constant_column", [](const Cell& c) { return c.j == 0 ? 3.5 : c.z; }},
      {"sheet",
       [](const Cell& c) {
         return Cell::Shared(2 * c.i) * std::sin(c.j + 1) +
                Cell::Shared(2 * c.i + 1) * std::cos(3 * c.j);
       }},
      {"line",
       [](const Cell& c) { return static_cast<double>(c.i * (c.j + 1)); }},
      {"grid", [](const Cell& c) { return c.Level(12) * 0.1; }},
      {"binary", [](const Cell& c) { return c.Level(2); }},
      {"sparse", [](const Cell& c) { return c.Level(20) == 0 ? c.z : 0.0; }},
      {"five_copies",
       [](const Cell& c) { return Cell::Shared(c.i / 5 * 1000 + c.j); }},
      {"piles", [](const Cell& c) { return c.i % 4 == 0 ? c.z : c.Cycle(3); }},
      {"identical", [](const Cell&) { return -1.0; }},
  };
  return shapes;
}

Matrix<double> Tabulate(size_t n, size_t d,
                        const std::function<double(size_t, size_t)>& value) {
  Matrix<double> x(n, d);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < d; ++j) x(i, j) = value(i, j);
  }
  return x;
}

}  // namespace

std::vector<std::string_view> CloudShapes() {
  std::vector<std::string_view> names;
  for (const auto& [name, cell] : Shapes()) names.push_back(name);
  return names;
}

Matrix<double> Cloud(std::string_view shape, size_t n, size_t d,
                     uint64_t seed) {
  RandomStream random(seed, "cloud");
  const auto cell = Shapes().at(shape);
  return Tabulate(n, d, [&](size_t i, size_t j) {
    return cell({i, j, random.Normal(), random});
  });
}

Matrix<double> Column(std::initializer_list<double> values) {
  return Tabulate(values.size(), 1,
                  [&](size_t i, size_t) { return values.begin()[i]; });
}

Matrix<double> Moved(const Matrix<double>& x, double scale, double offset,
                     size_t j) {
  return Tabulate(x.rows(), x.columns(), [&](size_t i, size_t column) {
    return column == j ? x(i, j) * scale + offset : x(i, column);
  });
}

Matrix<double> Moved(const Matrix<double>& x, double scale, double offset) {
  return Tabulate(x.rows(), x.columns(),
                  [&](size_t i, size_t j) { return x(i, j) * scale + offset; });
}

Matrix<double> Rounded(const Matrix<double>& x, double step) {
  return Tabulate(x.rows(), x.columns(), [&](size_t i, size_t j) {
    return std::round(x(i, j) / step) * step;
  });
}

Matrix<double> Shuffled(const Matrix<double>& x, uint64_t seed) {
  std::vector<size_t> order(x.rows());
  std::iota(order.begin(), order.end(), 0);
  RandomStream(seed, "rows").Shuffle<size_t>(order);
  return Tabulate(x.rows(), x.columns(),
                  [&](size_t i, size_t j) { return x(order[i], j); });
}

Matrix<double> Stacked(const Matrix<double>& top,
                       const Matrix<double>& bottom) {
  return Tabulate(
      top.rows() + bottom.rows(), top.columns(), [&](size_t i, size_t j) {
        return i < top.rows() ? top(i, j) : bottom(i - top.rows(), j);
      });
}

}  // namespace graphinfo
