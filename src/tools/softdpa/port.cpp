#include <algorithm>
#include <cmath>

#include "base/quantity.h"
#include "base/status.h"
#include "base/text.h"
#include "card/card.h"
#include "card/stored_settings.h"
#include "commands.h"

namespace softdpa::tool {
namespace {

using card::PortSettings;

u64 parse_port_speed(std::string_view text) {
  const u64 speed = parse_rate(text).value_or(0);
  if (speed < 10'000'000 || speed > 800'000'000'000)
    fail(Status::invalid_value, "--speed is from 10M to 800G bits a second, not '{}'",
         printable(text));
  return speed;
}

u64 parse_queue_bytes(std::string_view text, std::string_view option, u64 least) {
  const std::optional<u64> bytes = text.starts_with("0x") ? parse_size(text) : parse_bytes(text);
  if (!bytes || *bytes < least || *bytes > GiB)
    fail(Status::invalid_value, "{} takes from {} to 1G bytes, not '{}'", option, least,
         printable(text));
  return *bytes;
}

u64 parse_chance(std::string_view text) {
  const auto [percent, unit] = split_quantity(text).value_or(Quantity{});
  if (unit != "%" || percent > 100)
    fail(Status::invalid_value,
         "--ecn takes off, PERCENT% or MIN,MAX,PERCENT%; '{}' is not from 0% to 100%",
         printable(text));
  return std::llround(percent / 100 * PortSettings::always);
}

void set_marking(PortSettings& port, std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ",");
  if (parts.size() != 3) {
    port.ecn_min = port.ecn_max = 0;
    port.ecn_chance = text == "off" ? 0 : parse_chance(text);
    return;
  }
  port.ecn_min = parse_queue_bytes(parts[0], "--ecn's MIN", 0);
  port.ecn_max = parse_queue_bytes(parts[1], "--ecn's MAX", std::max<u64>(port.ecn_min, 1));
  port.ecn_chance = parse_chance(parts[2]);
}

void print_port(const card::Card& card, const card::Function& function, const PortSettings& port) {
  const double percent = 100.0 * static_cast<double>(port.ecn_chance) / PortSettings::always;
  std::string marking = port.ecn_chance == 0 ? "off" : fmt::format("{:g}%", percent);
  if (port.ecn_max != 0) marking = fmt::format("{},{},{:g}%", port.ecn_min, port.ecn_max, percent);
  const u64 speed = port.speed != 0 ? port.speed : card.model().bits_per_second;
  fmt::print("{}  speed {:g}G  queue {}  ecn {}\n", function.name, static_cast<double>(speed) / 1e9,
             port.queue, marking);
}

}  // namespace

int port_command(const Options& options) {
  const Options::Port& wanted = options.port;
  const Settings settings = settings_of_tool();
  card::Home home(settings);
  const card::Card card(settings, home);
  const std::span<const card::Function> functions =
      wanted.device.empty() ? card.functions().first(card.model().ports)
                            : std::span(&card.function(wanted.device), 1);

  if (wanted.reset || wanted.speed || wanted.queue || wanted.ecn) {
    card::StoredSettings::update(home, [&](card::StoredSettings& stored) {
      for (const card::Function& function : functions) {
        PortSettings port = wanted.reset ? PortSettings() : stored.port(function.port);
        if (wanted.speed) port.speed = parse_port_speed(*wanted.speed);
        if (wanted.queue) port.queue = parse_queue_bytes(*wanted.queue, "--queue", 4 * KiB);
        if (wanted.ecn) set_marking(port, *wanted.ecn);
        stored.set_port(function.port, port);
      }
    });
  }
  const card::StoredSettings stored(home);
  for (const card::Function& function : functions)
    print_port(card, function, stored.port(function.port));
  return 0;
}

}  // namespace softdpa::tool
