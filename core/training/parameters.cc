#include "core/training/parameters.h"

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/training/kernels.h"

namespace graphinfo {

void Parameters::Make(size_t rows, size_t columns, Kind kind, float centre,
                      float reach) {
  QuickStream random({seed_, "weights", entries_.size()});
  Tensor& tensor =
      entries_.emplace_back(Entry{Tensor(rows, columns), kind}).tensor;
  for (size_t i = 0; i < rows; ++i) {
    for (float& weight : std::span(tensor.row(i), columns)) {
      weight =
          !loading_
              ? centre + reach * static_cast<float>(2 * random.Uniform() - 1)
          : loaded_ < saved_.size() ? saved_[loaded_]
                                    : 0;
      ++loaded_;
    }
  }
}

Tensor* Parameters::Next(size_t rows, size_t columns, Kind kind, float centre,
                         float reach) {
  if (next_ == entries_.size() && source_ == nullptr) {
    Make(rows, columns, kind, centre, reach);
  } else if (next_ == entries_.size()) {
    const std::lock_guard lock(source_->making_);
    if (next_ == source_->entries_.size())
      source_->Make(rows, columns, kind, centre, reach);
    entries_.push_back({source_->entries_[next_].tensor.Twin(), kind});
  }
  return &entries_[next_++].tensor;
}

Tensor* Parameters::Weights(size_t rows, size_t columns, size_t inputs) {
  return Next(rows, columns, Kind::kDecays, 0,
              std::sqrt(6 / static_cast<float>(inputs + columns)));
}

Tensor* Parameters::Embedding(size_t rows, size_t columns) {
  return Next(rows, columns, Kind::kEmbedding, 0, 0.1F);
}

Tensor* Parameters::Zeros(size_t rows, size_t columns) {
  return Next(rows, columns, Kind::kDecays, 0, 0);
}

Tensor* Parameters::Bias(size_t columns) {
  return Next(1, columns, Kind::kBias, 0, 0);
}

Tensor* Parameters::Scalar(float start) {
  return Next(1, 1, Kind::kDecays, start, 0);
}

void Parameters::Step(std::span<Parameters* const> twins, double rate,
                      double decay, const Context& context) {
  if (context.stopped()) return;
  ++steps_;
  const Kernels& kernels = Kernels::Get();
  for (size_t e = 0; e < entries_.size(); ++e) {
    Entry& entry = entries_[e];
    std::vector<Tensor*> all;
    for (Parameters* twin : twins)
      all.emplace_back(&twin->entries_[e].tensor)->ReachZeroed();
    Tensor& w = *all[0];
    entry.mean.resize(w.size());
    entry.square.resize(w.size());
    // Adam does not see the scale of a gradient, so the sum serves as the mean.
    const AdamStep step = {
        static_cast<float>(rate / (1 - std::pow(0.9, steps_))),
        static_cast<float>(1 / (1 - std::pow(0.999, steps_))),
        entry.kind == Kind::kDecays
            ? static_cast<float>(decay) * static_cast<float>(all.size())
            : 0};
    const auto update = [&](size_t row, size_t rows) {
      const size_t count = rows * w.width();
      for (Tensor* other : std::span(all).subspan(1)) {
        kernels.add(1, other->gradient(row), count, 1, w.gradient(row));
        std::fill_n(other->gradient(row), count, 0);
      }
      kernels.adam(step, count, w.gradient(row), &entry.mean[row * w.width()],
                   &entry.square[row * w.width()], w.row(row));
    };
    const auto rows = [&](size_t begin, size_t end) {
      if (entry.kind != Kind::kEmbedding) return update(begin, end - begin);
      for (size_t i = begin; i < end; ++i) {
        const auto used = [&](Tensor* own) {
          return own->gradient(i)[0] != 0 ||
                 own->gradient(i)[w.columns() > 1 ? 1 : 0] != 0;
        };
        if (std::ranges::any_of(all, used)) update(i, 1);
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
