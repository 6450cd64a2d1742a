#pragma once

#include <span>

// Work on plain runs of numbers, in vector instructions, on one thread.

namespace graphinfo {

double Dot(std::span<const double> a, std::span<const double> b);
// Raises e to each value, which must be below 700, or 88 for floats.
void Exp(std::span<double> values);
void Exp(std::span<float> values);
void Tanh(std::span<double> values);
void Tanh(std::span<float> values);

}  // namespace graphinfo
