// flint.
#include <fmt/format.h>

#include "base/status.h"
#include "base/text.h"
#include "runtime/card.h"
#include "tools.h"

namespace softdpa::mft {
namespace {

constexpr const char* flash_usage =
    R"(usage: flint -d DEVICE COMMAND
  q, query [full]  Show the firmware's version and the card's identity
There is no flash to burn: `softdpa card set firmware=VERSION` changes the version.
)";

}  // namespace

int query_flash(const Words& words) {
  const Arguments arguments(words, {{"dev", "-device", true}});
  const Words& rest = arguments.rest();
  if (arguments.has("help") || rest.empty()) {
    std::fputs(flash_usage, arguments.has("help") ? stdout : stderr);
    return arguments.has("help") ? 0 : 2;
  }
  const bool full = rest.size() == 2 && rest[1] == "full";
  if ((rest[0] != "q" && rest[0] != "query") || (rest.size() != 1 && !full))
    fail(Status::not_supported, "softdpa's flint has only the query command; try --help");
  arguments.device();

  const card::Model& model = runtime::card().model();
  const std::vector<const card::Function*> functions = runtime::card().all_functions();
  const auto line = [](std::string_view label, std::string_view value) {
    fmt::print("{:<23}{}\n", label, value);
  };
  line("Image type:", model.image_type);
  line("FW Version:", model.firmware);
  line("FW Release Date:", "N/A");
  if (full) line("Description:", fmt::format("softdpa's {}", model.product));
  line("Product Version:", model.firmware);
  line("Rom Info:", "N/A");
  line("Description:", "UID                GuidsNumber");
  line("Base GUID:", fmt::format("{:016x}        {}", functions[0]->guid(), functions.size()));
  line("Base MAC:",
       fmt::format("{:02x}            {}", fmt::join(functions[0]->mac(), ""), functions.size()));
  line("Image VSD:", "N/A");
  line("Device VSD:", "N/A");
  line("PSID:", model.board_id);
  line("Security Attributes:", "N/A");
  return 0;
}

}  // namespace softdpa::mft
