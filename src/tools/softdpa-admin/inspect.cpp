#include <fmt/format.h>

#include <algorithm>

#include "apps.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "isa/stack_depth.h"
#include "json.h"
#include "signing/signing.h"

namespace softdpa::admin {
namespace {

/// A function at which device code is entered.
struct Entrance {
  isa::Function function;
  std::string kind;  ///< "rpc", "kernel", or "handler" for one of PCC's, which has only a name.
  /// The most over all targets. Nothing if the image is not intact.
  std::optional<isa::StackDepths::Depth> stack;
};

struct Inspection {
  const isa::Image& image;
  std::vector<std::string> targets;
  std::string state;  ///< "unsigned", "signed", "altered" or "damaged".
  std::string signer;
  std::vector<Entrance> entrances;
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

bool is_pcc_handler(const isa::Symbol& symbol) {
  return symbol.global && symbol.kind == isa::SymbolKind::function &&
         (symbol.name.starts_with("doca_pcc_dev_user_") ||
          symbol.name.starts_with("doca_pcc_dev_np_user_"));
}

/// Adds the handlers that one target's program has, and what each entrance needs in it.
void measure(const isa::DeviceElf& elf, std::vector<Entrance>& entrances) {
  isa::StackDepths depths(elf);
  const auto deepen = [&](Entrance& entrance, u64 address) {
    const isa::StackDepths::Depth& depth = depths.from(address);
    if (!entrance.stack || depth.bytes > entrance.stack->bytes) entrance.stack = depth;
  };
  for (Entrance& entrance : entrances) {
    if (entrance.kind != "handler")
      deepen(entrance, find_entry_points(elf, entrance.function).function);
  }
  for (const isa::Symbol& symbol : elf.symbols()) {
    if (!is_pcc_handler(symbol)) continue;
    const std::string name(symbol.name);
    auto known = std::ranges::find_if(
        entrances, [&](const Entrance& entrance) { return entrance.function.name == name; });
    if (known == entrances.end())
      known = entrances.insert(known, {{.name = name, .signature = name}, "handler"});
    deepen(*known, symbol.address);
  }
}

Inspection inspection_of(const isa::EmbeddedImage& app) {
  Inspection found{app.image};
  for (const isa::Target& target : app.image.targets) found.targets.push_back(target.name);
  check_signature(app, found);
  for (const isa::Function& function : app.image.functions)
    found.entrances.push_back(
        {function, function.kind == isa::FunctionKind::rpc ? "rpc" : "kernel"});
  if (!app.is_intact) return found;
  for (const std::string& bytes : app.image.elfs) measure(isa::DeviceElf(bytes), found.entrances);
  return found;
}

Json app_json(const Inspection& app) {
  Json functions = Json::array();
  for (const auto& [function, kind, stack] : app.entrances) {
    functions.push_back({{"name", function.name},
                         {"kind", kind},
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
  if (std::ranges::count(app.entrances, "handler", &Entrance::kind) != 0) {
    line("declare", fmt::format("extern struct doca_pcc_app *{};", image.app_name));
  } else {
    line("declare", fmt::format("extern struct doca_dpa_app *{};", image.app_name));
    line("", fmt::format("or, for Flex IO, extern struct flexio_app *{};", image.app_name));
  }
  line("built by",
       fmt::format("softdpa {} for DOCA {}", image.producer_version, image.doca_version));
  line("targets", fmt::format("{}", fmt::join(app.targets, ", ")));
  if (image.features) line("features", fmt::format("{}", fmt::join(*image.features, ", ")));
  line("state", app.state == "signed" ? "signed by " + app.signer : app.state);
  for (const auto& [function, kind, stack] : app.entrances) {
    line(kind, function.signature);
    if (!stack) continue;
    const auto& [bytes, chain] = *stack;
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
