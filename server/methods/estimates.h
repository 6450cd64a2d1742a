#pragma once

namespace graphinfo {

// Copies to a response the parts that estimates have in common.
template <typename Estimate, typename Response>
void WriteEstimate(const Estimate& estimate, Response& response) {
  response.set_value(estimate.value);
  if (estimate.interval) {
    response.mutable_interval()->set_lower(estimate.interval->lower);
    response.mutable_interval()->set_upper(estimate.interval->upper);
  }
  if constexpr (requires { estimate.raw_value; })
    response.set_raw_value(estimate.raw_value);
  if constexpr (requires { estimate.drift; }) {
    if (estimate.drift) response.set_drift(*estimate.drift);
  }
  if constexpr (requires { estimate.reference; }) {
    if (!estimate.reference.empty()) response.set_reference(estimate.reference);
    if (estimate.bias_correction)
      response.set_bias_correction(*estimate.bias_correction);
  }
}

}  // namespace graphinfo
