#include "toolchain.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"

namespace softdpa::dpacc {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 5> known_targets = {"nv-dpa-bf3", "nv-dpa-cx7", "nv-dpa-cx8",
                                                           "nv-dpa-cx9", "nv-dpa-cx10"};

/// A PCC program has no annotations: whichever of these it defines are its entry points.
constexpr std::array pcc_handlers = {"doca_pcc_dev_user_init",
                                     "doca_pcc_dev_user_algo",
                                     "doca_pcc_dev_user_set_algo_params",
                                     "doca_pcc_dev_user_declare_memory",
                                     "doca_pcc_dev_user_port_info_changed",
                                     "doca_pcc_dev_user_mailbox_handle",
                                     "doca_pcc_dev_np_user_packet_handler"};

/// Outlined code has a calling convention of its own, which the unwinder does not follow.
constexpr const char* no_outlining = "-enable-machine-outliner=never";

/// Build systems often shorten PATH, so the system's folder is searched too.
fs::path find_program(std::string_view name) {
  const char* const path = std::getenv("PATH");
  const std::string folders = fmt::format("{}:/usr/bin", path != nullptr ? path : "");
  for (const std::string_view folder : split(folders, ":")) {
    const fs::path candidate = fs::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return {};
}

}  // namespace

void check_target(std::string_view name) {
  if (std::ranges::count(known_targets, name) != 0) return;
  fail(Status::invalid_value, "unknown -mcpu '{}'; the targets are {}", printable(name),
       join({known_targets.begin(), known_targets.end()}, ", "));
}

Words dpacc_version() {
  return {"2", "0", "1"};
}

Toolchain::Toolchain() : prefix_(installed_prefix()) {
  // The plain name comes last: it is often an older release.
  for (const char* const suffix : {"-19", "-20", "-21", "-22", ""}) {
    suffix_ = suffix;
    clang_ = find_program("clang" + suffix_);
    if (!clang_.empty()) return;
  }
  fail(Status::not_found, "clang 19 is not installed (on Debian: clang-19, lld-19 and llvm-19)");
}

std::string Toolchain::tool(std::string_view name) const {
  const fs::path beside_clang = fs::canonical(clang_).parent_path() / name;
  if (access(beside_clang.c_str(), X_OK) == 0) return beside_clang;
  const fs::path found = find_program(std::string(name) + suffix_);
  if (found.empty()) {
    fail(Status::not_found, "{}{} is not installed (on Debian: lld-19 and llvm-19)", name, suffix_);
  }
  return found;
}

Words Toolchain::compiler(std::string_view target, const Words& user_flags) const {
  const fs::path libc_headers = prefix_ / "lib/dpa/include";
  const Words release = dpacc_version();
  Words words = {clang_,
                 "--target=riscv64-unknown-elf",
                 "-march=rv64imac_zba_zbb_zbs_zbc",
                 "-Qunused-arguments",
                 "-nostdlibinc",
                 "-O2",
                 "-g",
                 "-ffunction-sections",
                 "-fdata-sections",
                 "-fno-optimize-sibling-calls",  // or backtraces would skip the caller
                 "-D__DPA__=1",
                 "-D__DPA_MAJOR__=" + release[0],
                 "-D__DPA_MINOR__=" + release[1],
                 "-D__DPA_PATCH__=" + release[2],
                 "-D__NV_DPA=__NV_DPA_" + to_upper(target.substr(target.rfind('-') + 1)),
                 "-include",
                 libc_headers / "dpacc_prelude.h"};
  words += user_flags;
  return words += {"-isystem",   libc_headers,      "-isystem", prefix_ / "include",
                   "-mabi=lp64", "-mcmodel=medany", "-fno-pic", "-mno-save-restore",
                   "-mllvm",     no_outlining};
}

Words Toolchain::link_flags() const {
  // An entry point of 0 stands for none: the runtime calls functions by name.
  Words flags = {"-static",
                 "--gc-sections",
                 "--discard-locals",
                 "--entry=0",
                 "--error-limit=10",
                 "-mllvm",
                 no_outlining,
                 "-T",
                 prefix_ / "lib/dpa/dpa.ld"};
  for (const char* const handler : pcc_handlers) flags += {"--undefined", handler};
  return flags;
}

Words Toolchain::default_libraries() const {
  const fs::path lib = prefix_ / "lib";
  return {"-L" + lib.string(),   "-L" + (lib / "dpa").string(), "-ldoca_dpa_dev",
          "-ldoca_dpa_dev_comm", "-ldoca_dpa_dev_verbs",        "-lflexio_dev",
          lib / "dpa/libc.a",    lib / "dpa/libgcc.a"};
}

}  // namespace softdpa::dpacc
