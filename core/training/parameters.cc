#include "core/training/parameters.h"

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/training/kernels.h"

namespace graphinfo {

Parameters::Entry& Parameters::Next(size_t rows, size_t columns, float centre,
                                    float reach) {
  if (next_ < entries_.size()) return entries_[next_++];
  Entry& entry = entries_.emplace_back(Entry{Tensor(rows, columns)});
  QuickStream random({seed_, "weights", next_++});
  for (size_t i = 0; i < rows; ++i) {
    for (float& weight : std::span(entry.tensor.row(i), columns)) {
      weight =
          !loading_
              ? centre + reach * static_cast<float>(2 * random.Uniform() - 1)
          : loaded_ < saved_.size() ? saved_[loaded_]
                                    : 0;
      ++loaded_;
    }
  }
  return entry;
}

Tensor* Parameters::Weights(size_t rows, size_t columns, size_t inputs) {
  Entry& entry = Next(rows, columns, 0,
                      std::sqrt(6 / static_cast<float>(inputs + columns)));
  entry.decays = true;
  return &entry.tensor;
}

Tensor* Parameters::Embedding(size_t rows, size_t columns) {
  Entry& entry = Next(rows, columns, 0, 0.1F);
  entry.lazy = true;
  return &entry.tensor;
}

Tensor* Parameters::Bias(size_t columns) {
  return &Next(1, columns, 0, 0).tensor;
}

Tensor* Parameters::Scalar(float start) {
  Entry& entry = Next(1, 1, start, 0);
  entry.decays = true;
  return &entry.tensor;
}

void Parameters::Step(double rate, double decay, const Context& context) {
  ++steps_;
  const Kernels& kernels = Kernels::Get();
  for (Entry& entry : entries_) {
    Tensor& w = entry.tensor;
    w.ReachZeroed();
    entry.mean.resize(w.size());
    entry.square.resize(w.size());
    const AdamStep step = {
        static_cast<float>(rate / (1 - std::pow(0.9, steps_))),
        static_cast<float>(1 / (1 - std::pow(0.999, steps_))),
        static_cast<float>(entry.decays ? decay : 0)};
    const auto update = [&](size_t row, size_t count) {
      const size_t at = row * w.width();
      kernels.adam(step, count * w.width(), w.gradient(row), &entry.mean[at],
                   &entry.square[at], w.row(row));
    };
    const auto rows = [&](size_t begin, size_t end) {
      if (!entry.lazy) return update(begin, end - begin);
      for (size_t i = begin; i < end; ++i) {
        if (w.gradient(i)[0] != 0 || w.gradient(i)[w.columns() - 1] != 0)
          update(i, 1);
      }
    };
    context.ParallelFor(w.rows(), Context::RowGrain(w.width()), rows)
        .IgnoreError();
  }
}

std::vector<float> Parameters::Save() const {
  std::vector<float> all;
  all.reserve(loaded_);
  for (const Entry& entry : entries_) {
    const Tensor& w = entry.tensor;
    for (size_t i = 0; i < w.rows(); ++i)
      all.insert(all.end(), w.row(i), w.row(i) + w.columns());
  }
  return all;
}

absl::Status Parameters::CheckLoaded() const {
  if (loaded_ == saved_.size()) return absl::OkStatus();
  return Invalid("model.weights: has ", saved_.size(),
                 " numbers, but its network has ", loaded_);
}

std::vector<Tensor*> Parameters::All() {
  std::vector<Tensor*> all;
  all.reserve(entries_.size());
  for (Entry& entry : entries_) all.push_back(&entry.tensor);
  return all;
}

}  // namespace graphinfo
