// The program image: all that dpacc knows about one app. docs/dpacc.md gives the stored form.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"
#include "isa/elf.h"

namespace softdpa::isa {

/// Thunks are named by this and their function's name. Backtraces should leave them out.
inline constexpr std::string_view thunk_prefix = "_dpacc_thunk_";

inline constexpr std::string_view image_magic = "\x89SDPAIMG";

inline constexpr u32 max_argument_bytes = 4 * KiB;

enum class FunctionKind { rpc, global };

/// A function that the host can name.
struct Function {
  std::string name;
  FunctionKind kind = FunctionKind::global;
  u32 parameter_count = 0;
  u32 argument_bytes = 0;  ///< Of the block that its packer fills: a multiple of 16, up to 4 KiB.
  std::string signature;   ///< For messages: "uint64_t add(uint64_t a, struct pair b)".

  bool operator==(const Function&) const = default;
};

struct EntryPoints {
  u64 function = 0;
  u64 thunk = 0;  ///< `uint64_t thunk(const void *block)`; it returns 0 for a void function.
};

/// Fails with invalid_value if the ELF lacks either.
EntryPoints find_entry_points(const DeviceElf& elf, const Function& function);

struct Target {
  std::string name;  ///< As -mcpu has it: "nv-dpa-bf3".
  u32 elf = 0;       ///< An index into Image::elfs.

  bool operator==(const Target&) const = default;
};

struct Image {
  std::string app_name;
  std::string producer_version;  ///< Of the softdpa that made it.
  std::string doca_version;      ///< The API level of the headers that it was built with.
  /// The features that its attributes switch on; nothing if it was built without attributes.
  std::optional<std::vector<std::string>> features;
  std::vector<Target> targets;
  std::vector<std::string> elfs;
  std::vector<Function> functions;

  /// Null if it was not built for that target.
  const std::string* elf_for(std::string_view target) const;

  bool operator==(const Image&) const = default;
};

std::string write_image(const Image& image);

/// Fails with unsupported_version on a newer format, and with invalid_value on any damage.
Image read_image(std::string_view bytes);

/// Every image within the bytes of an archive, object, library or executable.
std::vector<Image> find_images(std::string_view file);

}  // namespace softdpa::isa
