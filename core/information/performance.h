#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/information/labels.h"

namespace graphinfo {

// Of a classifier, on rows that it was not fitted to.
//
// Both scores can only overstate their best possible value, but for noise.
struct Performance {
  std::string name;
  // The mean squared distance from the class chances to the true class. At
  // best, the mean of 1 - sum P(class | x)^2.
  double brier = 0;
  // At best, the Bayes error.
  double error = 0;
  size_t rows = 0;  // That the scores are means over.
};

double BrierOf(std::span<const double> chances, uint32_t label);
// A tie counts as a fair guess among the tied.
double ErrorOf(std::span<const double> chances, uint32_t label);

// By the class shares alone.
Performance Guessing(const Labels& labels);

}  // namespace graphinfo
