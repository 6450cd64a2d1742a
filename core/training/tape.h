#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/training/kernels.h"
#include "core/training/tensor.h"

namespace graphinfo {

// What a layer multiplies by its weights: one of the first three.
struct Input {
  Tensor* tensor = nullptr;
  const Tensor* constant = nullptr;
  const SparseMatrix<float>* sparse = nullptr;
  size_t columns = tensor != nullptr     ? tensor->columns()
                   : constant != nullptr ? constant->columns()
                                         : 0;
  Mask mask = {};  // Of a dense one, applied as it is read.
  // Optional: a constant one after a hop, where no pass drops anything of that.
  const Tensor* hopped = nullptr;
};

// The layers. Each computes its result at once and, in training, records how to
// pass a gradient back. Results last until the next Begin(), which reuses their
// memory; what a layer is given must last as long.
//
// A layer with `onto` adds its result to that tensor, which nothing may have
// read yet. Once the context stops, results are unset: check it before using
// them.
class Tape {
 public:
  Tape(uint64_t seed, const Context& context)
      : random_({seed, "tape"}), context_(context) {}

  const Context& context() const { return context_; }
  void Begin(bool training);
  // From the tensors that have been given a gradient.
  void Backward();

  // Dropout, which does nothing outside training.
  Input Drop(Input x, float rate);
  Tensor* Drop(Tensor* x, float rate);
  const SparseMatrix<float>& Drop(const SparseMatrix<float>& a, float rate);

  // x w
  Tensor* Project(const Input& x, Tensor* w, Tensor* onto = nullptr);
  // scale a x. Having the transpose makes the way back quicker.
  Tensor* Propagate(const SparseMatrix<float>& a,
                    const SparseMatrix<float>* transpose, Tensor* x,
                    float scale = 1, Tensor* onto = nullptr);
  // scale x
  Tensor* Add(Tensor* x, float scale, Tensor* onto = nullptr);
  // Adds a row to each of x, and with `relu` zeroes what is negative, in place.
  Tensor* Activate(Tensor* x, Tensor* bias, bool relu);
  // Row i is the greater of the two rows of x in `pairs` at 2 i.
  Tensor* MaxPool(std::span<const uint32_t> pairs, Tensor* x);

  // p x, where p_ij is in proportion to a_ij exp(beta cos(x_i, x_j)), and a row
  // of p sums to 1.
  Tensor* Attend(const SparseMatrix<float>& a, Tensor* x, Tensor* beta);
  // The last such p.
  const SparseMatrix<float>* attention() const { return attention_; }

  // A Gaussian draw, or outside training its mean. Adds to penalty() the KL
  // divergence from the standard normal, times `weight`.
  Tensor* Sample(Tensor* mean, Tensor* log_spread, float weight);
  double penalty() const { return penalty_; }

 private:
  Tensor* New(size_t rows, size_t columns);
  SparseMatrix<float>& NewLike(const SparseMatrix<float>& a);
  // To be run once `result` has its gradient.
  void Record(Tensor* result, std::function<void()> back);
  void Each(size_t count, size_t grain, Context::Range body) const {
    context_.ParallelFor(count, grain, body).IgnoreError();
  }
  // Adds to the gradient of w what each range of rows adds to a table like it.
  void SumInto(Tensor& w, size_t rows, size_t grain,
               absl::FunctionRef<void(size_t, size_t, float*)> body);
  void ProjectBack(const Input& x, Tensor& w, Tensor& out);
  void AttendBack(SparseMatrix<float>& p, std::span<const float> cosines,
                  Tensor& units, Tensor& x, Tensor& beta, Tensor& out);

  const Kernels& kernels_ = Kernels::Get();
  QuickStream random_;
  const Context& context_;
  bool training_ = false;
  std::deque<Tensor> tensors_;
  size_t used_tensors_ = 0;
  std::deque<SparseMatrix<float>> matrices_;
  size_t used_matrices_ = 0;
  std::vector<std::pair<Tensor*, std::function<void()>>> steps_;
  const SparseMatrix<float>* attention_ = nullptr;
  double penalty_ = 0;
};

}  // namespace graphinfo
