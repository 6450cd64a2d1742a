#pragma once

#include "core/linalg/products.h"

namespace graphinfo {

inline constexpr size_t kNarrowBytes = kNarrowStep * sizeof(float);

// For this folder only. Multiply(), for a b that is not transposed, has rows of
// a multiple of kNarrowBytes, and fits in the cache. Neither factor is packed,
// which for such shapes is most of OpenBLAS's time.
void MultiplyNarrow(const Factor<float>& a, const Factor<float>& b, float* out,
                    float keep);
void MultiplyNarrow(const Factor<double>& a, const Factor<double>& b,
                    double* out, double keep);

}  // namespace graphinfo
