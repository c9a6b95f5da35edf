// Where LLVM and our own files are, and the flags that make LLVM a DPA toolchain.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tools.h"

namespace softdpa::dpacc {

inline constexpr std::string_view default_target = "nv-dpa-bf3";

/// Fails, listing the targets, unless `name` is a value of -mcpu.
void check_target(std::string_view name);

/// Major, minor and patch of the dpacc whose interface this one has.
Words dpacc_version();

class Toolchain {
 public:
  /// Fails if no suitable clang is installed.
  Toolchain();

  const std::filesystem::path& prefix() const { return prefix_; }

  /// The path of "ld.lld" or "llvm-ar", of the same release as clang.
  std::string tool(std::string_view name) const;

  /// clang with `user_flags` between our defaults and the flags that the runtime depends on.
  Words compiler(std::string_view target, const Words& user_flags) const;

  /// What a link needs before its inputs, and after them.
  Words link_flags() const;
  Words default_libraries() const;

 private:
  std::filesystem::path prefix_;
  std::filesystem::path clang_;
  std::string suffix_;  ///< As in "clang-19".
};

}  // namespace softdpa::dpacc
