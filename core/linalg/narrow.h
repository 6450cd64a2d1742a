#pragma once

#include "core/linalg/products.h"

namespace graphinfo {

// For this folder only. Multiply(), for a b that is not transposed, has a
// multiple of kNarrowStep columns, and fits in the cache. Neither factor is
// packed, which for such shapes is most of OpenBLAS's time.
void MultiplyNarrow(const Factor<float>& a, const Factor<float>& b, float* out,
                    float keep);

}  // namespace graphinfo
