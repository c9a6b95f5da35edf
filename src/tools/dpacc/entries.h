// The annotated functions of a linked program, read from its DWARF.
#pragma once

#include <vector>

#include "c_type.h"
#include "isa/image.h"
#include "runner.h"

namespace softdpa::dpacc {

struct Parameter {
  CType type;
  u64 offset = 0;  ///< In the argument block.
};

struct Entry {
  isa::Function function;
  std::vector<Parameter> parameters;
  SourceFrame declared;
};

/// By name. Reports every misused annotation through `runner`, and then fails.
std::vector<Entry> read_entries(const isa::DeviceElf& elf, Runner& runner);

Words names_of(const std::vector<Entry>& entries);

}  // namespace softdpa::dpacc
