#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/special.h"
#include "core/linalg/vectors.h"
#include "core/training/tape.h"

namespace graphinfo {
namespace {

constexpr float kWidestLog = 10;

// Drawing from these is as good for training, and ten times quicker.
const std::array<float, 4096>& NormalQuantiles() {
  static const auto table = [] {
    std::array<float, 4096> quantiles{};
    for (size_t k = 0; k < quantiles.size(); ++k)
      quantiles[k] = static_cast<float>(
          NormalQuantile((static_cast<double>(k) + 0.5) / quantiles.size()));
    return quantiles;
  }();
  return table;
}

}  // namespace

Tensor* Tape::Sample(Tensor* mean, Tensor* log_spread, float weight) {
  if (!training_) return mean;
  const std::array<float, 4096>& quantiles = NormalQuantiles();
  const size_t width = mean->width();
  const size_t grain = Context::RowGrain(4 * width);
  Tensor* spread = New(mean->rows(), mean->columns());
  Tensor* out = New(mean->rows(), mean->columns());
  const uint64_t key = random_.Bits();
  std::vector<double> parts(mean->rows() / grain + 1);
  Each(mean->rows(), grain, [&](size_t begin, size_t end) {
    const size_t count = (end - begin) * width;
    const float* centres = mean->row(begin);
    const float* logs = log_spread->row(begin);
    float* spreads = spread->row(begin);
    float* draws = out->row(begin);
    for (size_t at = 0; at < count; ++at)
      spreads[at] = std::clamp(logs[at], -kWidestLog, kWidestLog);
    Exp(std::span(spreads, count));
    std::array<float, 4> sums{};
    for (size_t at = 0; at < count; at += sums.size()) {
      const uint64_t bits =
          Scramble(key + 0x9e3779b97f4a7c15 * (begin * width + at));
      for (size_t l = 0; l < sums.size(); ++l) {
        const size_t c = at + l;
        draws[c] =
            centres[c] + spreads[c] * quantiles[(bits >> (12 * l)) & 4095];
        sums[l] +=
            centres[c] * centres[c] + spreads[c] * spreads[c] - 1 - 2 * logs[c];
      }
    }
    parts[begin / grain] = std::reduce(sums.begin(), sums.end());
    for (size_t i = begin; mean->columns() < width && i < end; ++i)
      std::fill(out->row(i) + mean->columns(), out->row(i + 1), 0);
  });
  penalty_ += weight * std::accumulate(parts.begin(), parts.end(), 0.0) / 2;
  Record(out, [=, this] {
    mean->ReachZeroed();
    log_spread->ReachZeroed();
    Each(mean->size(), Context::kLightGrain, [&](size_t begin, size_t end) {
      const float* gradient = out->gradient();
      const float* centres = mean->row();
      const float* spreads = spread->row();
      const float* draws = out->row();
      float* of_mean = mean->gradient();
      float* of_log = log_spread->gradient();
      for (size_t c = begin; c < end; ++c)
        of_mean[c] += gradient[c] + weight * centres[c];
      for (size_t c = begin; c < end; ++c)
        of_log[c] += gradient[c] * (draws[c] - centres[c]) +
                     weight * (spreads[c] * spreads[c] - 1);
    });
  });
  return out;
}

}  // namespace graphinfo
