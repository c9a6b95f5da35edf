// Device code between compiling and linking.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools.h"

namespace softdpa::dpacc {

/// One source's code for each target. This is what the section .dpa_obj holds.
struct Unit {
  std::string name;  ///< Of the source.
  /// By target: a RISC-V object, or LLVM bitcode.
  std::map<std::string, std::string> objects;
  /// Its annotated functions, if known. They make a link take it from a library.
  Words entries;
  /// A library's member is linked only if something needs it. Not stored.
  bool from_library = false;

  /// Fails if it was not compiled for `target`.
  const std::string& object_for(const std::string& target) const;
};

std::string write_unit(const Unit& unit);

/// The units within a .dpa.o file or an archive of them. `name` is for messages.
std::vector<Unit> find_units(std::string_view file, std::string_view name);

bool is_bitcode(std::string_view file);
bool is_archive(std::string_view file);
/// An object as dpa-clang makes it, without a host object around it.
bool is_bare_object(std::string_view file);

}  // namespace softdpa::dpacc
