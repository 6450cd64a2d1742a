#include "core/graphon/covariates.h"

#include <algorithm>
#include <cmath>

#include "core/linalg/dense.h"
#include "core/linalg/vectors.h"

namespace graphinfo {
namespace {

constexpr uint32_t kNoRow = ~uint32_t{0};

std::string NameOf(const Points& x, size_t column, const char* unnamed) {
  return x.column_names().empty() ? absl::StrCat(unnamed, column)
                                  : x.column_names()[column];
}

bool Agree(const Points& x, uint32_t a, uint32_t b) {
  return std::equal(x.row(a), x.row(a + 1), x.row(b),
                    [](double one, double other) {
                      return std::abs(one - other) <= 1e-9 * std::abs(one);
                    });
}

absl::Status CopyPairs(const Graph& graph, std::span<const uint32_t> kept,
                       const Points& x, std::span<const uint32_t> ends,
                       PairTable& table) {
  const size_t n = graph.size();
  const auto pair_name = [&](size_t a, size_t b) {
    return absl::StrCat("the pair \"", graph.id(a), "\", \"", graph.id(b),
                        "\"");
  };
  std::vector<uint32_t> rows(n * n, kNoRow);
  bool one_way = true;
  for (uint32_t row = 0; row < x.size(); ++row) {
    const size_t a = ends.empty() ? row / n : ends[2 * row];
    const size_t b = ends.empty() ? row % n : ends[2 * row + 1];
    if (a == b) continue;
    one_way = one_way && rows[b * n + a] == kNoRow;
    for (const uint32_t other :
         {rows[a * n + b], graph.directed() ? kNoRow : rows[b * n + a]}) {
      if (other != kNoRow && !Agree(x, row, other))
        return Invalid(x.name(), ": has different values for ", pair_name(a, b),
                       graph.directed()
                           ? ""
                           : "; in an undirected graph both ways are one pair");
    }
    rows[a * n + b] = row;
  }
  absl::Status status;
  table.Each([&](size_t i, size_t j) {
    uint32_t row = rows[kept[i] * n + kept[j]];
    // Pairs that are all listed once have no way.
    if (row == kNoRow && (one_way || !graph.directed()))
      row = rows[kept[j] * n + kept[i]];
    if (row == kNoRow && status.ok())
      status = Invalid(x.name(), ": has no row for ",
                       graph.directed() ? pair_name(kept[i], kept[j])
                                        : pair_name(kept[j], kept[i]),
                       "; every pair needs one, with or without an edge");
    for (size_t c = 0; row != kNoRow && c < x.dimensions(); ++c)
      table.run(i, c)[j] = x(row, c);
  });
  return status;
}

// Returns the mean and the standard deviation; 0 for a constant.
std::pair<double, double> Moments(const PairTable& table, size_t c) {
  const double first = table.run(1, c)[0];
  double count = 0;
  double sum = 0;
  double widest = 0;
  table.Each([&](size_t i, size_t j) {
    ++count;
    sum += table.run(i, c)[j] - first;
    widest = std::max(widest, std::abs(table.run(i, c)[j] - first));
  });
  if (widest <= 1e-13 * std::abs(first)) return {first, 0};
  const double mean = first + sum / count;
  double squares = 0;
  table.Each([&](size_t i, size_t j) {
    const double gap = (table.run(i, c)[j] - mean) / widest;
    squares += gap * gap;
  });
  return {mean, widest * std::sqrt(squares / count)};
}

// With the constant, once each column has length 1.
bool Collinear(const Covariates& x) {
  const PairTable& table = x.table;
  std::vector<size_t> live;
  for (size_t c = 0; c < x.names.size(); ++c) {
    if (std::isfinite(x.scales[c])) live.push_back(c);
  }
  const size_t d = live.size();
  auto gram = Matrix<double>::Zeros(d + 1, d + 1);
  for (size_t i = 0; i < table.size(); ++i) {
    const std::vector<double> ones(table.length(i), 1);
    const auto run = [&](size_t a) {
      return std::span(a < d ? table.run(i, live[a]) : ones.data(),
                       ones.size());
    };
    for (size_t a = 0; a <= d; ++a) {
      for (size_t b = 0; b <= a; ++b)
        gram(b, a) = gram(a, b) += Dot(run(a), run(b));
    }
    gram(d, d) -= table.directed() ? 1 : 0;
  }
  for (size_t a = 0; a <= d; ++a) gram(a, a) *= 1 - 1e-9;
  return !CholeskyRoot(gram);
}

}  // namespace

absl::StatusOr<Covariates> MakeCovariates(const Graph& graph,
                                          std::span<const uint32_t> kept,
                                          const CovariateSources& sources,
                                          bool standardize, Context& context) {
  const size_t given = sources.pairs ? sources.pairs->dimensions() : 0;
  const size_t d = given + (sources.nodes ? sources.nodes->dimensions() : 0);
  Covariates x{{kept.size(), d + 1, graph.directed()}, {}, {}, {}};
  PairTable& table = x.table;
  if (sources.pairs) {
    for (size_t c = 0; c < given; ++c)
      x.names.push_back(NameOf(*sources.pairs, c, "pair_"));
    RETURN_IF_ERROR(
        CopyPairs(graph, kept, *sources.pairs, sources.ends, table));
  }
  for (size_t c = 0; sources.nodes && given + c < d; ++c) {
    const Points& nodes = *sources.nodes;
    const bool match = sources.categorical[c];
    x.names.push_back((match ? "same_" : "difference_") + NameOf(nodes, c, ""));
    table.Each([&](size_t i, size_t j) {
      const double gap = std::abs(nodes(kept[i], c) - nodes(kept[j], c));
      table.run(i, given + c)[j] = !match ? gap : gap == 0 ? 1 : 0;
    });
  }
  table.Each([&](size_t i, size_t j) {
    table.run(i, d)[j] = graph.Weight(kept[i], kept[j]) != 0 ? 0.5 : -0.5;
  });
  for (size_t c = 0; c < d; ++c) {
    RETURN_IF_ERROR(context.status());
    const auto [mean, spread] = Moments(table, c);
    if (!standardize && std::abs(mean) + spread > 1e50)
      return Invalid("standardize: is needed, since \"", x.names[c],
                     "\" is above 1e50");
    const double centre = x.centres.emplace_back(standardize ? mean : 0);
    const double scale = x.scales.emplace_back(spread == 0   ? INFINITY
                                               : standardize ? spread
                                                             : 1);
    table.Each([&](size_t i, size_t j) {
      table.run(i, c)[j] = (table.run(i, c)[j] - centre) / scale;
    });
    if (spread == 0)
      context.Warn(
          "constant_covariate",
          absl::StrCat(
              "\"", x.names[c],
              "\" is the same for every pair, so its coefficient is 0"));
  }
  if (Collinear(x))
    context.Warn("collinear_covariates",
                 "some covariates are sums of others, so the prior alone "
                 "divides their effect "
                 "among them; the test itself holds");
  return x;
}

}  // namespace graphinfo
