#include "isa/image.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "isa/container.h"

namespace softdpa::isa {
namespace {

constexpr StoredFormat image_format{image_magic, 1, "program image"};

Function read_function(ContainerReader& in) {
  Function function{.name = in.text()};
  const u32 kind = in.number();
  function.kind = kind == 0 ? FunctionKind::rpc : FunctionKind::global;
  function.parameter_count = in.number();
  function.argument_bytes = in.number();
  function.signature = in.text();
  in.require(kind <= 1 && function.argument_bytes <= max_argument_bytes);
  return function;
}

}  // namespace

EntryPoints find_entry_points(const DeviceElf& elf, const Function& function) {
  const auto address_of = [&](const std::string& name) {
    const Symbol* const symbol = elf.find_symbol(name);
    if (symbol == nullptr || symbol->kind != SymbolKind::function) {
      fail(Status::invalid_value, "the device program has no function {}", printable(name));
    }
    return symbol->address;
  };
  return {address_of(function.name), address_of(std::string(thunk_prefix) + function.name)};
}

const std::string* Image::elf_for(std::string_view target) const {
  const auto found = std::ranges::find(targets, target, &Target::name);
  return found == targets.end() ? nullptr : &elfs.at(found->elf);
}

std::string write_image(const Image& image) {
  ContainerWriter out;
  out.text(image.app_name);
  out.text(image.producer_version);
  out.text(image.doca_version);
  out.number(image.features.has_value());
  if (image.features) out.texts(*image.features);
  out.texts(image.elfs);
  out.number(image.targets.size());
  for (const Target& target : image.targets) {
    out.text(target.name);
    out.number(target.elf);
  }
  out.number(image.functions.size());
  for (const Function& function : image.functions) {
    out.text(function.name);
    out.number(function.kind == FunctionKind::rpc ? 0 : 1);
    out.number(function.parameter_count);
    out.number(function.argument_bytes);
    out.text(function.signature);
  }
  return out.seal(image_format);
}

Image read_image(std::string_view bytes) {
  ContainerReader in(image_format, bytes);
  Image image{.app_name = in.text(), .producer_version = in.text(), .doca_version = in.text()};
  if (in.number() != 0) image.features = in.texts();
  image.elfs = in.texts();
  for (u32 left = in.number(); left > 0; --left) {
    image.targets.push_back({.name = in.text(), .elf = in.number()});
    in.require(image.targets.back().elf < image.elfs.size());
  }
  for (u32 left = in.number(); left > 0; --left) image.functions.push_back(read_function(in));
  return image;
}

std::vector<Image> find_images(std::string_view file) {
  std::vector<Image> images;
  for (const std::string_view bytes : find_containers(image_format, file)) {
    images.push_back(read_image(bytes));
  }
  return images;
}

}  // namespace softdpa::isa
