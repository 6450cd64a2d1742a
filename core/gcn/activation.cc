#include "core/gcn/activation.h"

#include "core/linalg/vectors.h"

namespace graphinfo {

template <typename T>
void Activate(Activation activation, std::span<T> values) {
  if (activation == Activation::kTanh) Tanh(values);
  if (activation != Activation::kRelu) return;
  for (T& value : values) value = value > 0 ? value : 0;
}

template void Activate(Activation, std::span<float>);
template void Activate(Activation, std::span<double>);

}  // namespace graphinfo
