#include "ether/cable.h"

#include <net/if.h>

#include "base/status.h"
#include "base/text.h"
#include "ether/capture_reader.h"

namespace softdpa::ether {
namespace {

/// A pipe can be read only once, so it is left alone.
void check_capture(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_fifo(path, ignored)) return;
  try {
    CaptureReader(path, {}).next();
  } catch (const Error& error) {
    fail(Status::bad_config, "cannot replay {}: {}", printable(path), error.what());
  }
}

}  // namespace

Cable cable_of(const Settings& settings, u32 port) {
  using Kind = Cable::Kind;
  const std::string& text = port == 0 ? settings.cable0 : settings.cable1;
  const std::string& other = port == 0 ? settings.cable1 : settings.cable0;
  const bool replays = !settings.pcap_in.empty();
  if (text.empty() && replays) return {port == 0 ? Kind::capture : Kind::none};
  if (text == "port" || (text.empty() && (other.empty() || other == "port")))
    return {Kind::port, 1 - port};
  if (text == "loopback") return {Kind::port, port};
  if (text == "none" || text.empty()) return {Kind::none};

  const size_t colon = text.find(':');
  const std::string kind = text.substr(0, colon);
  if (colon == std::string::npos || (kind != "tap" && kind != "interface")) {
    fail(Status::bad_config,
         "setting cable{}: '{}' is not port, loopback, none, tap:NAME or interface:NAME", port,
         printable(text));
  }
  const std::string name = text.substr(colon + 1);
  if (name.empty() || name.size() >= IFNAMSIZ || name != printable(name) ||
      name.find_first_of("/:% ") != std::string::npos) {
    fail(Status::bad_config, "setting cable{}: '{}' cannot be the name of a network interface",
         port, printable(name));
  }
  return {kind == "tap" ? Kind::tap : Kind::interface, 0, name};
}

void check_cables(const Settings& settings) {
  for (const u32 port : {0, 1}) cable_of(settings, port);
  std::error_code ignored;
  if (std::filesystem::is_fifo(settings.pcap, ignored)) {
    fail(Status::bad_config,
         "cannot record to the pipe {}; give a file, and follow that with tail -c +1 -f",
         printable(settings.pcap));
  }
  if (settings.pcap_in.empty()) return;
  if (std::filesystem::equivalent(settings.pcap_in, settings.pcap, ignored))
    fail(Status::bad_config, "{} cannot be both replayed and recorded to",
         printable(settings.pcap));
  check_capture(settings.pcap_in);
}

}  // namespace softdpa::ether
