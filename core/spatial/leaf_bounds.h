#pragma once

#include <cstddef>

#include "core/spatial/kd_tree.h"
#include "core/spatial/norm.h"

namespace graphinfo {

// For each point of a leaf, a reduced distance within which the leaf has k
// points; infinity if none is cheaply known. A search that starts from this
// bound is offered little more than its final neighbours.
void BoundsWithinLeaf(const KdTree& tree, Norm norm, const KdTree::Node& leaf,
                      size_t k, double* bounds);

}  // namespace graphinfo
