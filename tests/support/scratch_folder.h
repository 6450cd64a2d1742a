#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace graphinfo {

// A new folder, removed with its contents when this goes.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name =
        std::filesystem::temp_directory_path() / "graphinfo-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace graphinfo
