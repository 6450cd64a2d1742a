#include "core/base/special.h"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace graphinfo {
namespace {

// By default Boost computes in long double, several times slower.
constexpr boost::math::policies::policy<
    boost::math::policies::promote_double<false>>
    kPolicy;

}  // namespace

double Surprise(double p) { return p > 0 ? -p * std::log(p) : 0; }

double Digamma(double x) { return boost::math::digamma(x, kPolicy); }

double WholeDigamma(size_t n) {
  static const auto table = [] {
    std::array<double, 1024> values{};
    for (size_t i = 1; i < values.size(); ++i)
      values[i] = Digamma(static_cast<double>(i));
    return values;
  }();
  if (n < table.size()) return table[n];
  const double inverse = 1 / static_cast<double>(n);
  return std::log(n) - inverse * (0.5 + inverse / 12);  // Good to 1e-14.
}

double LogGamma(double x) { return boost::math::lgamma(x, kPolicy); }

double LogBeta(double a, double b) {
  const auto [small, large] = std::minmax(a, b);
  if (large < 1e4) return LogGamma(a) + LogGamma(b) - LogGamma(a + b);
  // Stirling's series, in a form in which two huge terms do not cancel.
  const double sum = small + large;
  return LogGamma(small) - (large - 0.5) * std::log1p(small / large) -
         small * (std::log(sum) - 1) + (1 / large - 1 / sum) / 12;
}

double LogGammaSlope(double x, double s) {
  if (std::abs(s) < 1e-5) return Digamma(x + s / 2);
  return (LogGamma(x + s) - LogGamma(x)) / s;
}

double NormalCdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double NormalQuantile(double p) {
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * p, kPolicy);
}

double ChiSquareQuantile(double degrees, double p) {
  return 2 * boost::math::gamma_p_inv(degrees / 2, p, kPolicy);
}

double StudentWidth(double degrees, double level) {
  // t^2 / (degrees + t^2) follows a beta law.
  double rest = 0;
  const double share =
      boost::math::ibeta_inv(0.5, degrees / 2, level, &rest, kPolicy);
  return std::sqrt(degrees * share / rest);
}

}  // namespace graphinfo
