#pragma once

// Special functions, behind one header so that Boost.Math is compiled once.

namespace graphinfo {

double Digamma(double x);
double LogGamma(double x);
// log(Gamma(x + s) / Gamma(x)) / s, accurate for small s; Digamma(x) at 0.
double LogGammaSlope(double x, double s);
double NormalCdf(double z);

}  // namespace graphinfo
