#include "core/training/tape.h"

#include <algorithm>
#include <cmath>

namespace graphinfo {
namespace {

// Rows of a dense input that are masked and multiplied while in the cache.
constexpr size_t kStrip = 96;

size_t StripsFor(size_t work) {
  constexpr size_t kWork = size_t{1} << 20;
  return (kWork / (kStrip * work) + 1) * kStrip;
}

// Calls body(first row, those rows as masked), strip by strip.
template <typename Body>
void EachStrip(const Input& input, size_t begin, size_t end, Body body) {
  const Tensor& x = input.tensor != nullptr ? *input.tensor : *input.constant;
  Buffer<float> masked(input.mask.rate > 0 ? kStrip * x.width() : 0);
  for (size_t first = begin; first < end; first += kStrip) {
    Factor<float> strip = x.factor().Rows(first, std::min(first + kStrip, end));
    if (input.mask.rate > 0) {
      Kernels::Get().drop(input.mask, first * x.width(), strip.values,
                          strip.rows * x.width(), 0, masked.data());
      strip.values = masked.data();
    }
    body(first, strip);
  }
}

}  // namespace

void Tape::Begin(bool training) {
  training_ = training;
  used_tensors_ = used_matrices_ = 0;
  steps_.clear();
  attention_ = nullptr;
  penalty_ = 0;
}

void Tape::Backward() {
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (step->first->reached() && !context_.stopped()) step->second();
  }
}

Tensor* Tape::New(size_t rows, size_t columns) {
  if (used_tensors_ == tensors_.size()) tensors_.emplace_back();
  Tensor& tensor = tensors_[used_tensors_++];
  tensor.Reset(rows, columns);
  return &tensor;
}

SparseMatrix<float>& Tape::NewLike(const SparseMatrix<float>& a) {
  if (used_matrices_ == matrices_.size()) matrices_.emplace_back();
  SparseMatrix<float>& matrix = matrices_[used_matrices_++];
  if (matrix.indices.size() < a.starts.back())
    matrix = SparseMatrix<float>::Sized({}, a.starts.back());
  matrix.starts = a.starts;
  std::copy_n(a.indices.data(), a.starts.back(), matrix.indices.data());
  return matrix;
}

void Tape::Record(Tensor* result, std::function<void()> back) {
  if (training_) steps_.emplace_back(result, std::move(back));
}

void Tape::SumInto(Tensor& w, size_t rows, size_t grain,
                   absl::FunctionRef<void(size_t, size_t, float*)> body) {
  constexpr size_t kMostParts = 32;
  grain = std::max(grain, rows / kMostParts + 1);
  w.ReachZeroed();
  Matrix<float> parts(rows / grain, w.size());
  Each(rows, grain, [&](size_t begin, size_t end) {
    float* sums = begin == 0 ? w.gradient() : parts.row(begin / grain - 1);
    if (begin > 0) std::fill_n(sums, w.size(), 0);
    body(begin, end, sums);
  });
  for (size_t part = 1; part * grain < rows; ++part)
    kernels_.add(1, parts.row(part - 1), w.size(), 1, w.gradient());
}

Input Tape::Drop(Input x, float rate) {
  if (x.sparse != nullptr) x.sparse = &Drop(*x.sparse, rate);
  if (x.sparse == nullptr && training_) x.mask = {rate, random_.Bits()};
  return x;
}

Tensor* Tape::Drop(Tensor* x, float rate) {
  if (!training_ || rate == 0) return x;
  const Mask mask = {rate, random_.Bits()};
  Tensor* out = New(x->rows(), x->columns());
  kernels_.drop(mask, 0, x->row(), x->size(), 0, out->row());
  Record(out, [=, this] {
    const float keep = x->Reach();
    kernels_.drop(mask, 0, out->gradient(), x->size(), keep, x->gradient());
  });
  return out;
}

const SparseMatrix<float>& Tape::Drop(const SparseMatrix<float>& a,
                                      float rate) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): no temporary.
  if (!training_ || rate == 0) return a;
  const Mask mask = {rate, random_.Bits()};
  SparseMatrix<float>& dropped = NewLike(a);
  Each(a.starts.back(), 4 * Context::kLightGrain,
       [&](size_t begin, size_t end) {
         kernels_.drop(mask, begin, &a.values[begin], end - begin, 0,
                       &dropped.values[begin]);
       });
  return dropped;
}

Tensor* Tape::Project(const Input& x, Tensor* w, Tensor* onto) {
  if (x.sparse != nullptr) return Propagate(*x.sparse, nullptr, w, 1, onto);
  const size_t rows =
      x.tensor != nullptr ? x.tensor->rows() : x.constant->rows();
  Tensor* out = onto != nullptr ? onto : New(rows, w->columns());
  Each(rows, StripsFor(w->size()), [&](size_t begin, size_t end) {
    EachStrip(x, begin, end, [&](size_t first, const Factor<float>& strip) {
      Multiply<float>(strip, {w->row(), w->rows(), w->width()}, out->row(first),
                      onto != nullptr ? 1 : 0);
    });
  });
  Record(out, [=, this] { ProjectBack(x, *w, *out); });
  return out;
}

void Tape::ProjectBack(const Input& x, Tensor& w, Tensor& out) {
  Tensor* const source = x.tensor;
  Tensor turned(source != nullptr ? w.columns() : 0, w.rows());
  for (size_t k = 0; k < turned.rows(); ++k) {
    for (size_t j = 0; j < w.rows(); ++j) turned.row(k)[j] = w.row(j)[k];
  }
  const float keep = source != nullptr ? source->Reach() : 0;
  const bool masked = x.mask.rate > 0;
  const auto rows = [&](size_t begin, size_t end, float* sums) {
    Buffer<float> passed(source != nullptr && masked ? kStrip * turned.width()
                                                     : 0);
    EachStrip(x, begin, end, [&](size_t first, const Factor<float>& strip) {
      Factor<float> gradient(out.gradient(first), strip.rows, out.width());
      Multiply<float>(strip.Transposed(), gradient, sums, 1);
      if (source == nullptr) return;
      gradient.columns = out.columns();
      Multiply<float>(gradient, {turned.row(), turned.rows(), turned.width()},
                      masked ? passed.data() : source->gradient(first),
                      masked ? 0 : keep);
      if (masked)
        kernels_.drop(x.mask, first * turned.width(), passed.data(),
                      strip.rows * turned.width(), keep,
                      source->gradient(first));
    });
  };
  SumInto(w, out.rows(), StripsFor(2 * w.size()), rows);
}

Tensor* Tape::Propagate(const SparseMatrix<float>& a,
                        const SparseMatrix<float>* transpose, Tensor* x,
                        float scale, Tensor* onto) {
  Tensor* out = onto != nullptr ? onto : New(a.rows(), x->columns());
  Multiply(a, x->row(), x->width(), out->row(), context_,
           {scale, onto != nullptr ? 1.0F : 0.0F})
      .IgnoreError();
  Record(out, [=, this, a = &a] {
    if (transpose == nullptr) {
      x->ReachZeroed();
      return kernels_.scatter(*a, scale, out->gradient(), x->width(),
                              x->gradient());
    }
    const float keep = x->Reach();
    Multiply<float>(*transpose, out->gradient(), x->width(), x->gradient(),
                    context_, {scale, keep})
        .IgnoreError();
  });
  return out;
}

Tensor* Tape::Add(Tensor* x, float scale, Tensor* onto) {
  Tensor* out = onto != nullptr ? onto : New(x->rows(), x->columns());
  const auto add = [=, this](const float* from, float keep, float* to) {
    Each(x->size(), 2 * Context::kLightGrain, [&](size_t begin, size_t end) {
      kernels_.add(scale, from + begin, end - begin, keep, to + begin);
    });
  };
  add(x->row(), onto != nullptr ? 1 : 0, out->row());
  Record(out, [=] {
    const float keep = x->Reach();
    add(out->gradient(), keep, x->gradient());
  });
  return out;
}

Tensor* Tape::Activate(Tensor* x, Tensor* bias, bool relu) {
  const float floor = relu ? 0 : -INFINITY;
  const size_t width = x->width();
  const size_t grain = Context::RowGrain(width);
  Each(x->rows(), grain, [&](size_t begin, size_t end) {
    kernels_.activate(bias->row(), floor, end - begin, width, x->row(begin));
  });
  Record(x, [=, this] {
    SumInto(
        *bias, x->rows(), grain, [&](size_t begin, size_t end, float* sums) {
          for (size_t first = begin; first < end; first += kStrip)
            kernels_.gate(x->row(first), floor, std::min(kStrip, end - first),
                          width, x->gradient(first), sums);
        });
  });
  return x;
}

Tensor* Tape::MaxPool(std::span<const uint32_t> pairs, Tensor* x) {
  Tensor* out = New(pairs.size() / 2, x->columns());
  const size_t width = x->width();
  for (size_t i = 0; i < out->rows(); ++i) {
    const float* first = x->row(pairs[2 * i]);
    std::transform(first, first + width, x->row(pairs[2 * i + 1]), out->row(i),
                   [](float a, float b) { return std::max(a, b); });
  }
  Record(out, [=] {
    x->ReachZeroed();
    for (size_t i = 0; i < out->rows(); ++i) {
      for (size_t c = 0; c < width; ++c) {
        const size_t side = x->row(pairs[2 * i])[c] == out->row(i)[c] ? 0 : 1;
        x->gradient(pairs[2 * i + side])[c] += out->gradient(i)[c];
      }
    }
  });
  return out;
}

}  // namespace graphinfo
