#include "core/base/special.h"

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

double Digamma(double x) { return boost::math::digamma(x, kPolicy); }

double LogGamma(double x) { return boost::math::lgamma(x, kPolicy); }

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

}  // namespace graphinfo
