#include <fmt/format.h>

#include "apps.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "isa/stack_depth.h"
#include "json.h"
#include "signing/signing.h"

namespace softdpa::admin {
namespace {

struct Inspection {
  const isa::Image& image;
  std::vector<std::string> targets;
  std::string state;  ///< "unsigned", "signed", "altered" or "damaged".
  std::string signer;
  /// For each function, the most over all targets. Empty if the image is not intact.
  std::vector<isa::StackDepths::Depth> stacks;
};

void check_signature(const isa::EmbeddedImage& app, Inspection& found) {
  try {
    const std::string signature = app.signature();
    if (!signature.empty()) found.signer = signing::signer_of(app.bytes, signature);
    found.state = signature.empty() ? "unsigned" : "signed";
    if (!app.is_intact) found.state = "damaged";
  } catch (const Error&) {
    found.state = "altered";
  }
}

std::vector<isa::StackDepths::Depth> stack_needs(const isa::Image& image) {
  std::vector<isa::StackDepths::Depth> needs(image.functions.size());
  for (const std::string& bytes : image.elfs) {
    const isa::DeviceElf elf(bytes);
    isa::StackDepths depths(elf);
    for (size_t i = 0; i < needs.size(); ++i) {
      const auto& depth = depths.from(find_entry_points(elf, image.functions[i]).function);
      if (depth.bytes >= needs[i].bytes) needs[i] = depth;
    }
  }
  return needs;
}

Inspection inspection_of(const isa::EmbeddedImage& app) {
  Inspection found{app.image};
  for (const isa::Target& target : app.image.targets) found.targets.push_back(target.name);
  check_signature(app, found);
  if (app.is_intact) found.stacks = stack_needs(app.image);
  return found;
}

const char* kind_of(const isa::Function& function) {
  return function.kind == isa::FunctionKind::rpc ? "rpc" : "kernel";
}

Json app_json(const Inspection& app) {
  Json functions = Json::array();
  for (const isa::Function& function : app.image.functions) {
    const auto* const stack = app.stacks.empty() ? nullptr : &app.stacks[functions.size()];
    functions.push_back({{"name", function.name},
                         {"kind", kind_of(function)},
                         {"signature", function.signature},
                         {"argument_bytes", function.argument_bytes},
                         {"stack_bytes", stack ? Json(stack->bytes) : Json()},
                         {"stack_chain", stack ? Json(stack->chain) : Json()}});
  }
  return {{"name", app.image.app_name},
          {"softdpa_version", app.image.producer_version},
          {"doca_version", app.image.doca_version},
          {"targets", app.targets},
          {"features", app.image.features ? Json(*app.image.features) : Json()},
          {"state", app.state},
          {"signer", app.state == "signed" ? Json(app.signer) : Json()},
          {"functions", functions}};
}

void print_app(const Inspection& app) {
  const auto line = [](std::string_view label, std::string_view text) {
    fmt::print("  {:<10}{}\n", label, printable(text));
  };
  const isa::Image& image = app.image;
  fmt::print("{}\n", printable(image.app_name));
  line("declare", fmt::format("extern struct doca_dpa_app *{};", image.app_name));
  line("built by",
       fmt::format("softdpa {} for DOCA {}", image.producer_version, image.doca_version));
  line("targets", fmt::format("{}", fmt::join(app.targets, ", ")));
  if (image.features) line("features", fmt::format("{}", fmt::join(*image.features, ", ")));
  line("state", app.state == "signed" ? "signed by " + app.signer : app.state);
  for (size_t i = 0; i < image.functions.size(); ++i) {
    line(kind_of(image.functions[i]), image.functions[i].signature);
    if (app.stacks.empty()) continue;
    const auto& [bytes, chain] = app.stacks[i];
    line("", fmt::format("stack: at least {} of {} bytes ({}){}", bytes, isa::stack_bytes, chain,
                         bytes > isa::stack_bytes ? ", which overflows" : ""));
  }
}

}  // namespace

void inspect(const Request& request) {
  const std::string contents = read_file(request.file);
  Json list = Json::array();
  for (const isa::EmbeddedImage& app : chosen_apps(contents, request)) {
    const Inspection found = inspection_of(app);
    if (request.json) {
      list.push_back(app_json(found));
    } else {
      print_app(found);
    }
  }
  if (request.json) print_json({{"apps", list}});
}

}  // namespace softdpa::admin
