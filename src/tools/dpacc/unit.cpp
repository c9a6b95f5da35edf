#include "unit.h"

#include <elf.h>

#include "base/status.h"
#include "isa/container.h"

namespace softdpa::dpacc {
namespace {

constexpr isa::StoredFormat unit_format{"\x89SDPAOBJ", 1, "device object"};

Unit read_unit(std::string_view bytes) {
  isa::ContainerReader in(unit_format, bytes);
  Unit unit{.name = in.text(), .entries = in.texts()};
  for (u32 left = in.number(); left > 0; --left) {
    const Words targets = in.texts();
    const std::string object = in.text();
    for (const std::string& target : targets) unit.objects[target] = object;
  }
  return unit;
}

}  // namespace

const std::string& Unit::object_for(const std::string& target) const {
  const auto found = objects.find(target);
  if (found == objects.end()) {
    fail(Status::invalid_value, "{} was not compiled for {}; give it the same -mcpu", name, target);
  }
  return found->second;
}

std::string write_unit(const Unit& unit) {
  std::map<std::string_view, Words> targets_by_object;
  for (const auto& [target, object] : unit.objects) targets_by_object[object].push_back(target);

  isa::ContainerWriter out;
  out.text(unit.name);
  out.texts(unit.entries);
  out.number(targets_by_object.size());
  for (const auto& [object, targets] : targets_by_object) {
    out.texts(targets);
    out.text(object);
  }
  return out.seal(unit_format);
}

std::vector<Unit> find_units(std::string_view file, std::string_view name) {
  std::vector<Unit> units;
  try {
    for (const std::string_view bytes : isa::find_containers(unit_format, file)) {
      units.push_back(read_unit(bytes));
      units.back().from_library = is_archive(file);
    }
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", name, error.what());
  }
  return units;
}

bool is_bitcode(std::string_view file) {
  return file.starts_with("BC\xc0\xde");
}

bool is_archive(std::string_view file) {
  return file.starts_with("!<arch>\n") || file.starts_with("!<thin>\n");
}

bool is_bare_object(std::string_view file) {
  Elf64_Ehdr header{};
  file.copy(reinterpret_cast<char*>(&header), sizeof header);
  return is_bitcode(file) ||
         (file.starts_with(ELFMAG) && header.e_machine == EM_RISCV && header.e_type == ET_REL);
}

}  // namespace softdpa::dpacc
