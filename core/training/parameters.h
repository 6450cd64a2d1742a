#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/status.h"
#include "core/training/tensor.h"

namespace graphinfo {

// The weights of a network, known by the order in which it asks for them. Each
// is made when it is first asked for.
class Parameters {
 public:
  // At random.
  explicit Parameters(uint64_t seed) : seed_(seed) {}
  // From what Save() gave, which must outlive this.
  explicit Parameters(std::span<const float> saved)
      : saved_(saved), loading_(true) {}

  // A twin, through which a pass may run beside others. It shares the weights,
  // and keeps its own gradients.
  explicit Parameters(Parameters* source) : source_(source) {}

  // Call before each pass.
  void Rewind() { next_ = 0; }
  // Uniform within Glorot's bound, for a layer with `inputs` in all.
  Tensor* Weights(size_t rows, size_t columns, size_t inputs);
  // Of which a batch uses few rows. The others are left as they are.
  Tensor* Embedding(size_t rows, size_t columns);
  // Weights that start at 0.
  Tensor* Zeros(size_t rows, size_t columns);
  // It does not decay.
  Tensor* Bias(size_t columns);
  Tensor* Scalar(float start);

  // One step of Adam, by the mean gradient of the twins, with `decay` times the
  // weights added. It zeroes theirs.
  void Step(std::span<Parameters* const> twins, double rate, double decay,
            const Context& context);

  std::vector<float> Save() const;
  // After a pass: that it used exactly what was saved.
  absl::Status CheckLoaded() const;

  std::vector<Tensor*> All();

 private:
  enum class Kind { kDecays, kBias, kEmbedding };
  struct Entry {
    Tensor tensor;
    Kind kind;
    std::vector<float> mean = {};
    std::vector<float> square = {};
  };

  Tensor* Next(size_t rows, size_t columns, Kind kind, float centre,
               float reach);
  void Make(size_t rows, size_t columns, Kind kind, float centre, float reach);

  Parameters* source_ = nullptr;
  std::mutex making_;
  uint64_t seed_ = 0;
  std::span<const float> saved_;
  bool loading_ = false;
  size_t loaded_ = 0;
  std::deque<Entry> entries_;
  size_t next_ = 0;
  int steps_ = 0;
};

}  // namespace graphinfo
