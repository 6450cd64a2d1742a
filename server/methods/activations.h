#pragma once

#include "core/gcn/activation.h"
#include "graphinfo/v1/gcn.pb.h"
#include "server/methods/call.h"

namespace graphinfo {

inline void ReadActivation(const char* field, v1::Activation value, Call& call,
                           Activation& option) {
  call.Read(field, value,
            {{v1::ACTIVATION_IDENTITY, Activation::kIdentity},
             {v1::ACTIVATION_TANH, Activation::kTanh},
             {v1::ACTIVATION_RELU, Activation::kRelu}},
            option);
}

}  // namespace graphinfo
