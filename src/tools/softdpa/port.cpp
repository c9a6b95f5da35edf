#include <getopt.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/status.h"
#include "base/text.h"
#include "card/card.h"
#include "card/stored_settings.h"
#include "commands.h"

namespace softdpa::tool {
namespace {

using card::PortSettings;

constexpr const char* port_usage =
    R"(Show or change the card's ports. A change applies at once, and stays.
Usage: softdpa port [DEVICE] [OPTIONS]

Options:
  --speed BITS    Bits a second, such as 25G or 100M
  --queue BYTES   What can wait in the port's queue
  --ecn MARKING   off; PERCENT% of all packets; or MIN,MAX,PERCENT% by the bytes in the queue
  --reset         Start from the defaults
)";

struct PortOptions {
  std::string device;
  std::optional<std::string> speed;
  std::optional<std::string> queue;
  std::optional<std::string> ecn;
  bool reset = false;
  bool help = false;
};

PortOptions parse_port_options(int argc, char** argv) {
  constexpr option known[] = {
      {"speed", required_argument, nullptr, 's'}, {"queue", required_argument, nullptr, 'q'},
      {"ecn", required_argument, nullptr, 'e'},   {"reset", no_argument, nullptr, 'r'},
      {"help", no_argument, nullptr, 'h'},        {}};
  PortOptions options;
  opterr = 0;
  for (int letter = 0; (letter = getopt_long(argc, argv, "-h", known, nullptr)) != -1;) {
    if (letter == '?' || (letter == 1 && !options.device.empty()))
      fail(Status::invalid_value, "port: cannot use '{}'; try --help",
           printable(argv[std::max(optind - 1, 1)]));
    if (letter == 1) options.device = optarg;
    if (letter == 's') options.speed = optarg;
    if (letter == 'q') options.queue = optarg;
    if (letter == 'e') options.ecn = optarg;
    options.reset |= letter == 'r';
    options.help |= letter == 'h';
  }
  if (optind != argc)
    fail(Status::invalid_value, "port: cannot use '{}'; try --help", printable(argv[optind]));
  return options;
}

/// A number, and what follows it.
std::pair<double, std::string> quantity_of(std::string_view text) {
  const std::string whole(text);
  char* end = nullptr;
  const double number = std::strtod(whole.c_str(), &end);
  return {end == whole.c_str() ? NAN : number, to_lower(end)};
}

u64 parse_port_speed(std::string_view text) {
  const auto [number, unit] = quantity_of(text);
  const bool giga = unit == "g" || unit == "gb/s";
  const double speed = number * (giga ? 1e9 : 1e6);
  if (!(giga || unit == "m" || unit == "mb/s") || !(speed >= 1e7 && speed <= 8e11))
    fail(Status::invalid_value, "--speed is from 10M to 800G bits a second, not '{}'",
         printable(text));
  return std::llround(speed);
}

u64 parse_queue_bytes(std::string_view text, std::string_view option, u64 least) {
  const std::optional<u64> bytes = parse_size(text);
  if (!bytes || *bytes < least || *bytes > GiB)
    fail(Status::invalid_value, "{} takes from {} to 1G bytes, not '{}'", option, least,
         printable(text));
  return *bytes;
}

u64 parse_chance(std::string_view text) {
  const auto [percent, unit] = quantity_of(text);
  if (unit != "%" || !(percent >= 0 && percent <= 100))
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

int port_command(int argc, char** argv) {
  const PortOptions wanted = parse_port_options(argc, argv);
  if (wanted.help) {
    std::fputs(port_usage, stdout);
    return 0;
  }
  Settings settings;
  settings.read_environment(environ);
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
