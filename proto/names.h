#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/arrays.h"

namespace graphinfo {

// Numbers texts as they first appear, so that they can travel as `levels`.
class Names {
 public:
  int32_t Code(std::string_view name) {
    const absl::string_view key(name.data(), name.size());
    if (const auto found = codes_.find(key); found != codes_.end())
      return found->second;
    all_.emplace_back(name);
    return codes_[key] = static_cast<int32_t>(all_.size() - 1);
  }
  const std::vector<std::string>& all() const { return all_; }

  v1::Array ArrayOf(std::span<const int32_t> codes, size_t columns = 0) const {
    v1::Array array = MakeArray(codes, columns);
    array.mutable_levels()->Add(all_.begin(), all_.end());
    return array;
  }

 private:
  absl::flat_hash_map<std::string, int32_t> codes_;
  std::vector<std::string> all_;
};

}  // namespace graphinfo
