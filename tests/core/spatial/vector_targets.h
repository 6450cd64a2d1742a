#pragma once

#include <gtest/gtest.h>

#include "hwy/targets.h"

namespace graphinfo {

// Calls check() once with each vector instruction set that this CPU has.
template <typename Check>
void ForEachVectorTarget(Check check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace graphinfo
