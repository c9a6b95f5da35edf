#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>

#include "base/file.h"
#include "isa/debug_info.h"
#include "isa/elf_reader.h"

namespace softdpa::isa {
namespace {

std::string demangled(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string host_function_at(Elf* elf, u64 address) {
  for (const RawSymbol& symbol : read_symbols(elf)) {
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && address - symbol.st_value < symbol.st_size) {
      return demangled(std::string(symbol.name));
    }
  }
  return {};
}

}  // namespace

// Reports are rare, so the file is opened each time and nothing stays mapped in the user's process.
SourceFrame host_frame(const void* return_address) {
  const char* const call = static_cast<const char*>(return_address) - (return_address != nullptr);
  Dl_info info{};
  link_map* module = nullptr;
  if (dladdr1(call, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) {
    return {.function = fmt::format("{}", return_address)};
  }
  const u64 address = reinterpret_cast<u64>(call) - module->l_addr;
  const char* const path = module->l_name[0] != '\0' ? module->l_name : "/proc/self/exe";
  const Fd file(open(path, O_RDONLY | O_CLOEXEC));
  const ElfHandle elf = open_elf(file.get());
  const DwarfHandle dwarf = open_dwarf(elf.get());

  const std::vector<SourceFrame> frames = source_frames_at(dwarf.get(), address);
  SourceFrame frame = frames.empty() ? SourceFrame{} : frames[0];
  if (frame.function.empty()) frame.function = host_function_at(elf.get(), address);
  if (frame.function.empty()) {
    frame.function =
        fmt::format("{}+{:#x}", std::filesystem::path(info.dli_fname).filename().string(), address);
  }
  return frame;
}

}  // namespace softdpa::isa
