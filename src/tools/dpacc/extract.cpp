// dpacc-extract: gets the device executable back from whatever an app was linked into.
#include <algorithm>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "isa/image.h"
#include "option_parser.h"
#include "outputs.h"
#include "toolchain.h"

namespace softdpa::dpacc {
namespace {

Words target_names(const isa::Image& image) {
  Words names;
  for (const isa::Target& target : image.targets) names.push_back(target.name);
  return names;
}

void list_apps(const std::vector<isa::Image>& images) {
  for (const isa::Image& image : images) {
    fmt::print("{}\n  built by  softdpa {} for DOCA {}\n  targets   {}\n",
               printable(image.app_name), image.producer_version, image.doca_version,
               join(target_names(image), ", "));
    if (image.features) fmt::print("  features  {}\n", join(*image.features, ", "));
    for (const isa::Function& function : image.functions) {
      fmt::print("  {:9} {}\n", function.kind == isa::FunctionKind::rpc ? "rpc" : "global",
                 function.signature);
    }
  }
}

const isa::Image& choose_app(const std::vector<isa::Image>& images, const std::string& wanted) {
  Words names;
  for (const isa::Image& image : images) {
    if (wanted.empty() ? images.size() == 1 : image.app_name == wanted) return image;
    names.push_back(printable(image.app_name));
  }
  fail(Status::not_found, "--app-name must name one of the apps in this file: {}",
       join(names, ", "));
}

const std::string& choose_elf(const isa::Image& image, const std::string& target) {
  if (target.empty() && image.elfs.size() == 1) return image.elfs[0];
  if (const std::string* const elf = image.elf_for(target.empty() ? default_target : target)) {
    return *elf;
  }
  fail(Status::not_found, "-mcpu must name one of the targets that {} was built for: {}",
       image.app_name, join(target_names(image), ", "));
}

}  // namespace

void run_extract(const Words& arguments) {
  constexpr std::string_view usage = "dpacc-extract FILE -o DEVICE.elf [OPTION...]";
  std::string output;
  std::string app_name;
  std::string target;
  bool list = false;
  bool help = false;
  const Option options[] = {
      {"o output-file", "FILE", "Receives the ELF file", [&](auto& file) { output = file; }},
      {"app-name", "NAME", "Picks one of several apps", [&](auto& name) { app_name = name; }},
      {"mcpu", "TARGET", "Picks one of several builds; by default nv-dpa-bf3's",
       [&](auto& name) { check_target(target = name); }},
      {"list-apps", "", "Lists the apps, with their targets and functions",
       [&](auto&) { list = true; }},
      {"h help", "", "Prints this", [&](auto&) { help = true; }},
  };
  const Words inputs = parse_words(arguments, options);
  if (help) {
    return fmt::print(
        "Takes the device executable out of an archive, library or program.\n\n"
        "Usage: {}\n\n{}",
        usage, describe_options(options));
  }
  if (inputs.size() != 1 || (output.empty() && !list)) {
    fail(Status::invalid_value, "usage: {}", usage);
  }

  if (!output.empty()) clear_output(output, inputs);
  const std::vector<isa::Image> images = isa::find_images(read_file(inputs[0]));
  if (images.empty()) fail(Status::not_found, "{} holds no app from softdpa's dpacc", inputs[0]);
  if (list) list_apps(images);
  if (!output.empty()) write_output(output, choose_elf(choose_app(images, app_name), target));
}

}  // namespace softdpa::dpacc
