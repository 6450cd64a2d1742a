#include "core/comparison/registration.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/comparison/assignment.h"
#include "core/comparison/soft_pairs.h"
#include "core/linalg/decompositions.h"
#include "core/linalg/dense.h"
#include "core/linalg/products.h"

namespace graphinfo {
namespace {

float SquaredDistance(const Matrix<float>& x, size_t i, size_t j) {
  float sum = 0;
  for (size_t k = 0; k < x.columns(); ++k)
    sum += (x(i, k) - x(j, k)) * (x(i, k) - x(j, k));
  return sum;
}

// Each point is the farthest from those before it, so that like shapes get like
// outlines.
Matrix<float> Outline(const Matrix<float>& x) {
  constexpr size_t kMostPoints = 256;
  if (x.rows() <= kMostPoints) return x.Copy();
  Matrix<float> outline(kMostPoints, x.columns());
  std::vector<float> gaps(x.rows(), INFINITY);
  for (size_t a = 0; a < kMostPoints; ++a) {
    const size_t next = std::ranges::max_element(gaps) - gaps.begin();
    std::copy_n(x.row(next), x.columns(), outline.row(a));
    for (size_t i = 0; i < x.rows(); ++i)
      gaps[i] = std::min(gaps[i], SquaredDistance(x, i, next));
  }
  return outline;
}

// The pivoted Cholesky factor of exp(-distance^2 / (2 beta^2)), for beta = 2.
Matrix<float> Bends(const Matrix<float>& x) {
  const size_t most = std::clamp<size_t>(PaddedWidth(x.rows() / 4), 8, 96);
  auto bends = Matrix<float>::Zeros(x.rows(), most);
  std::vector<float> left(x.rows(), 1);
  for (size_t k = 0; k < most; ++k) {
    const size_t pivot = std::ranges::max_element(left) - left.begin();
    if (left[pivot] < 1e-4F) break;
    const float root = std::sqrt(left[pivot]);
    for (size_t i = 0; i < x.rows(); ++i) {
      float entry =
          std::exp(-std::min(SquaredDistance(x, i, pivot) / 8, 30.0F));
      for (size_t l = 0; l < k; ++l) entry -= bends(i, l) * bends(pivot, l);
      bends(i, k) = entry / root;
      left[i] -= bends(i, k) * bends(i, k);
    }
  }
  return bends;
}

// The first columns, padded.
Matrix<float> Leading(const Matrix<float>& x, size_t dimensions) {
  auto part = Matrix<float>::Zeros(x.rows(), PaddedWidth(dimensions));
  for (size_t i = 0; i < x.rows(); ++i)
    std::copy_n(x.row(i), dimensions, part.row(i));
  return part;
}

// A rotation of the first rows() axes, and how far it leaves the clouds apart.
struct Pose {
  Matrix<float> rotation;
  float distance = 0;
};

// Nearly the nearest orthogonal matrix, by Newton and Schulz's iteration with
// Chen and Chow's scaling. It is ten times quicker than a decomposition.
void Orthogonalize(Matrix<float>& m) {
  const size_t size = m.rows();
  float squares = 1e-30F;
  for (const float entry : m.values()) squares += entry * entry;
  for (const float scale = 1 / std::sqrt(squares); float& entry : m.values())
    entry *= scale;
  Matrix<float> gram(size, m.columns());
  Matrix<float> next(size, m.columns());
  for (float least = 0.1F / static_cast<float>(size); least < 0.99F;) {
    const float boost = std::sqrt(3 / (1 + least + least * least));
    Factor<float> square(m);
    square.columns = size;
    Multiply<float>(square.Transposed(), m, gram.row(0));
    for (float& entry : gram.values()) entry *= -boost * boost * boost / 2;
    for (size_t k = 0; k < size; ++k) gram(k, k) += 1.5F * boost;
    Multiply<float>(square, gram, next.row(0));
    std::swap(m, next);
    least *= boost * (3 - boost * boost * least * least) / 2;
  }
}

// Iterated Procrustes, with soft pairs.
class Turner {
 public:
  Turner(const Matrix<float>& moving, const Matrix<float>& fixed,
         size_t dimensions)
      : dimensions_(dimensions),
        moving_(Leading(moving, dimensions)),
        fixed_(Leading(fixed, dimensions)),
        pairs_(fixed_, moving.rows()) {}

  SoftPairs& pairs() { return pairs_; }

  Matrix<float> Moved(const Pose& pose) const {
    Factor<float> leading(moving_);
    leading.columns = pose.rotation.rows();
    Matrix<float> moved(moving_.rows(), pose.rotation.columns());
    Multiply<float>(leading, pose.rotation, moved.row(0));
    return moved;
  }

  // Pairs the points as they lie, and fits a rotation of `axes` to those pairs.
  void Turn(Pose& pose, size_t axes) {
    axes = std::min(axes, dimensions_);
    pose.distance = pairs_.Measure(Moved(pose), pose.rotation.rows());
    pairs_.Weigh(pose.distance + 1e-9F, true);
    Factor<float> pull(pairs_.Pull());
    pull.columns = PaddedWidth(axes);
    pose.rotation = Matrix<float>(axes, pull.columns);
    Multiply<float>(Factor<float>(moving_).Transposed().Rows(0, axes), pull,
                    pose.rotation.row(0));
    for (size_t k = 0; k < axes; ++k)
      std::fill(pose.rotation.row(k) + axes, pose.rotation.row(k + 1), 0);
    Orthogonalize(pose.rotation);
  }

 private:
  size_t dimensions_;
  Matrix<float> moving_;
  Matrix<float> fixed_;
  SoftPairs pairs_;
};

// The signs and turns of the first two axes, and the signs of the first three
// with the last two swapped.
std::vector<Pose> Starts(size_t dimensions) {
  constexpr int kAngles = 10;
  std::vector<Pose> starts;
  const auto add = [&](size_t axes) -> Matrix<float>& {
    return starts.emplace_back(Pose{Matrix<float>::Zeros(axes, kNarrowStep)})
        .rotation;
  };
  for (const float sign : {1.0F, -1.0F}) {
    if (dimensions == 1) add(1)(0, 0) = sign;
    for (int turn = 0; dimensions > 1 && turn < kAngles; ++turn) {
      const float angle =
          2 * std::numbers::pi_v<float> * static_cast<float>(turn) / kAngles;
      Matrix<float>& rotation = add(2);
      rotation(0, 0) = std::cos(angle);
      rotation(0, 1) = std::sin(angle);
      rotation(1, 0) = -sign * std::sin(angle);
      rotation(1, 1) = sign * std::cos(angle);
    }
    for (int signs = 0; dimensions > 2 && signs < 4; ++signs) {
      Matrix<float>& rotation = add(3);
      rotation(0, 0) = sign;
      rotation(1, 2) = signs % 2 == 0 ? 1 : -1;
      rotation(2, 1) = signs / 2 == 0 ? 1 : -1;
    }
  }
  return starts;
}

Pose Search(const Cloud& moving, const Cloud& fixed, size_t dimensions) {
  struct Stage {
    std::vector<size_t> axes;
    size_t kept;
  };
  const size_t all = dimensions;
  const Stage stages[] = {
      {{4, 6, 8, 10}, 6}, {{13, all, all}, 2}, {{all, all, all}, 1}};
  Turner turner(moving.outline, fixed.outline, dimensions);
  std::vector<Pose> poses = Starts(dimensions);
  for (const auto& [axes, kept] : stages) {
    for (Pose& pose : poses) {
      for (const size_t count : axes) turner.Turn(pose, count);
    }
    std::ranges::stable_sort(poses, {}, &Pose::distance);
    poses.resize(std::min(poses.size(), kept));
  }
  return std::move(poses[0]);
}

// One round. With P the weights, the points go to start + B C, where
//
//   (B' diag(P 1) B + lambda variance) C = B' (P fixed - diag(P 1) start)
void Drift(const Matrix<float>& start, const Matrix<float>& bends,
           size_t dimensions, SoftPairs& pairs, Matrix<float>& moved) {
  constexpr float kLambda = 3;
  const float distance = pairs.Measure(moved, dimensions) + 1e-7F;
  const float variance = distance / 2;
  pairs.Weigh(2 * variance, false);
  const Matrix<float>& pull = pairs.Pull();
  const size_t rank = bends.columns();
  const size_t width = start.columns();
  Matrix<float> sides(start.rows(), rank + width);
  for (size_t i = 0; i < start.rows(); ++i) {
    const float mass = pairs.masses()[i];
    for (size_t a = 0; a < rank; ++a) sides(i, a) = mass * bends(i, a);
    for (size_t k = 0; k < width; ++k)
      sides(i, rank + k) = pull(i, k) - mass * start(i, k);
  }
  Matrix<float> sums(rank, rank + width);
  Multiply<float>(Factor<float>(bends).Transposed(), sides, sums.row(0));
  Matrix<double> normal(rank, rank);
  Matrix<double> solution(dimensions, rank);
  for (size_t a = 0; a < rank; ++a) {
    std::copy_n(sums.row(a), rank, normal.row(a));
    normal(a, a) += kLambda * variance + 1e-5 * sums(0, 0);
    for (size_t k = 0; k < dimensions; ++k) solution(k, a) = sums(a, rank + k);
  }
  if (!SolvePositive(std::move(normal), solution)) return;
  auto weights = Matrix<float>::Zeros(rank, width);
  for (size_t a = 0; a < rank; ++a) {
    for (size_t k = 0; k < dimensions; ++k)
      weights(a, k) = static_cast<float>(solution(k, a));
  }
  moved = start.Copy();
  Multiply<float>(bends, weights, moved.row(0), 1);
}

}  // namespace

Cloud::Cloud(const Points& points)
    : dimensions(points.dimensions()),
      all(Matrix<float>::Zeros(points.size(), PaddedWidth(dimensions))) {
  for (size_t i = 0; i < points.size(); ++i)
    std::copy_n(points.row(i), dimensions, all.row(i));
  outline = Outline(all);
  bends = Bends(all);
}

absl::StatusOr<Registration> Register(const Cloud& moving, const Cloud& fixed,
                                      const Context& context) {
  const size_t dimensions = std::min(moving.dimensions, fixed.dimensions);
  const bool outlined = fixed.outline.rows() < fixed.all.rows();
  Pose pose = Search(moving, fixed, dimensions);
  Turner turner(moving.all, fixed.all, dimensions);
  for (int round = 0; outlined && round < 8; ++round) {
    RETURN_IF_ERROR(context.status());
    turner.Turn(pose, dimensions);
  }
  const Matrix<float> start = turner.Moved(pose);
  Matrix<float> moved = start.Copy();
  for (int round = 0; round < (outlined ? 10 : 4); ++round) {
    RETURN_IF_ERROR(context.status());
    Drift(start, moving.bends, dimensions, turner.pairs(), moved);
  }
  turner.pairs().Measure(moved, dimensions);
  ASSIGN_OR_RETURN(std::vector<uint32_t> partners,
                   Assign(turner.pairs().table(), fixed.all.rows(), context));
  Matrix<double> drifted(moved.rows(), dimensions);
  for (size_t i = 0; i < moved.rows(); ++i)
    std::copy_n(moved.row(i), dimensions, drifted.row(i));
  return Registration{std::move(partners), std::move(drifted)};
}

Matrix<double> Procrustes(const Points& moving, const Points& fixed) {
  const Matrix<double> cross = CrossProduct(moving, fixed);
  auto square = Matrix<double>::Zeros(cross.rows(), cross.rows());
  for (size_t k = 0; k < cross.rows(); ++k)
    std::copy_n(cross.row(k), cross.columns(), square.row(k));
  const Matrix<double> rotation = NearestOrthogonal(square);
  Factor<double> leading(rotation);
  leading.columns = fixed.dimensions();
  Matrix<double> moved(moving.size(), fixed.dimensions());
  Multiply({moving.row(0), moving.size(), moving.dimensions()}, leading,
           moved.row(0));
  return moved;
}

}  // namespace graphinfo
