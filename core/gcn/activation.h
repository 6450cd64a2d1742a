#pragma once

#include <span>

namespace graphinfo {

enum class Activation { kIdentity, kTanh, kRelu };

// T is float or double.
template <typename T>
void Activate(Activation activation, std::span<T> values);

}  // namespace graphinfo
