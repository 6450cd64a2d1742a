#pragma once

#include <cstddef>

// Special functions, behind one header so that Boost.Math is compiled once.

namespace graphinfo {

// Of a standard normal variable: log(2 pi e) / 2.
inline constexpr double kNormalEntropy = 1.4189385332046727;

// -p log p, which is 0 at 0 and below.
double Surprise(double p);
double Digamma(double x);
// The same for a positive whole number, faster.
double WholeDigamma(size_t n);
double LogGamma(double x);
double LogBeta(double a, double b);
// log(Gamma(x + s) / Gamma(x)) / s, accurate for small s; Digamma(x) at 0.
double LogGammaSlope(double x, double s);
double NormalCdf(double z);
double NormalQuantile(double p);
double ChiSquareQuantile(double degrees, double p);
// The half-width, in standard errors, of an interval from Student's t.
double StudentWidth(double degrees, double level);

}  // namespace graphinfo
