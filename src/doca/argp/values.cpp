#include "doca/argp/values.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "doca/error.h"

namespace softdpa::doca::argp {
namespace {

[[noreturn]] void refuse_value(const Argument& argument, std::string_view expected) {
  fail(Status::invalid_value, "{} takes {}, not '{}'", argument.param->spelling(), expected,
       printable(argument.text));
}

/// Callbacks read an int or a uint32_t, so whatever fits either is taken.
i64 parse_integer(const Argument& argument) {
  std::string_view text = trim(argument.text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<u64> size = parse_whole(text);
  if (!size || *size > (negative ? 1U << 31 : UINT32_MAX))
    refuse_value(argument, "a whole number of 32 bits");
  return negative ? -static_cast<i64>(*size) : static_cast<i64>(*size);
}

double parse_double(const Argument& argument) {
  const std::string_view text = trim(argument.text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(value)) {
    refuse_value(argument, "a number");
  }
  return value;
}

/// Removes from `text`, and returns, all up to the first comma.
std::string_view take_field(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find(','));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

/// pci/ADDRESS, aux/N for the subfunction mlx5_N, or any name that the card knows.
const card::Function& take_function(const card::Card& card, std::string_view& text) {
  const std::string_view name = take_field(text);
  if (name.starts_with("aux/")) {
    const card::Function* sf = card.find(fmt::format("mlx5_{}", name.substr(4)));
    if (sf != nullptr && sf->type == card::FunctionType::sf) return *sf;
  }
  return card.function(name.starts_with("pci/") ? name.substr(4) : name);
}

/// [cN]pfN, pfNvf-1 or pfNvf65535 for the host's PF; pfNsfM or sfM for a subfunction.
card::Representor take_representor(const card::Card& card, const card::Function& manager,
                                   std::string_view& text) {
  const std::string_view given = take_field(text);
  std::string_view name = given;
  if (name.starts_with("c0") || name.starts_with("c1")) name.remove_prefix(2);
  std::string known;
  for (card::Representor& each : card.representors(manager)) {
    const bool is_sf = each.function->type == card::FunctionType::sf;
    const std::string pf = fmt::format("pf{}", each.function->port);
    const std::string sf = is_sf ? fmt::format("sf{}", each.function->sf_index) : "";
    if (name == pf + sf || (is_sf ? name == sf : name == pf + "vf-1" || name == pf + "vf65535")) {
      return std::move(each);
    }
    known += (known.empty() ? "" : ", ") + pf + sf;
  }
  fail(Status::not_found, "{} has no representor '{}'; it has {}", manager.name, printable(given),
       known.empty() ? "none, as it is no PF of the Arm side (SOFTDPA_SIDE=dpu)" : known);
}

}  // namespace

bool parse_boolean(const Argument& argument) {
  if (argument.text != "true" && argument.text != "false") refuse_value(argument, "no value");
  return argument.text == "true";
}

Values::~Values() {
  if (device_list_ != nullptr) source_.devices.destroy_list(device_list_);
}

void Values::check(const Argument& argument) const {
  const doca_argp_type type = argument.param->type;
  if (type == DOCA_ARGP_TYPE_INT) parse_integer(argument);
  if (type == DOCA_ARGP_TYPE_BOOLEAN) parse_boolean(argument);
  if (type == DOCA_ARGP_TYPE_DOUBLE) parse_double(argument);
  if (type != DOCA_ARGP_TYPE_DEVICE && type != DOCA_ARGP_TYPE_DEVICE_REP) return;
  std::string_view text = argument.text;
  const card::Function& function = take_function(source_.card(), text);
  if (type == DOCA_ARGP_TYPE_DEVICE_REP) take_representor(source_.card(), function, text);
}

void* Values::make(const Argument& argument) {
  // Integers and booleans are kept in 64 bits, so that a callback may read them at any width.
  static_assert(std::endian::native == std::endian::little);
  std::string_view text = argument.text;
  switch (argument.param->type) {
    case DOCA_ARGP_TYPE_INT:
      return &keep(parse_integer(argument));
    case DOCA_ARGP_TYPE_BOOLEAN:
      return &keep(i64{parse_boolean(argument)});
    case DOCA_ARGP_TYPE_DOUBLE:
      return &keep(parse_double(argument));
    case DOCA_ARGP_TYPE_DEVICE: {
      const card::Function& function = take_function(source_.card(), text);
      return &keep(open_device(function, text));
    }
    case DOCA_ARGP_TYPE_DEVICE_REP:
      return &keep(open_representor(text));
    default:
      return keep(argument.text).data();
  }
}

/// From one list, so that a device that is named twice has one handle.
doca_argp_device_ctx Values::open_device(const card::Function& function, std::string_view devargs) {
  const card::Card& card = source_.card();
  if (device_list_ == nullptr) device_list_ = source_.devices.publish(describe_devices(card));
  DeviceInfo& info = live(device_list_[&function - card.functions().data()]);
  const char* const rest = devargs.empty() ? nullptr : keep(std::string(devargs)).c_str();
  if (open_callback == nullptr) return {&source_.devices.open(info), rest};

  doca_dev*& device = opened_by_callback_[&function];
  const doca_error_t result =
      device == nullptr ? open_callback(&info, open_context, &device) : DOCA_SUCCESS;
  if (result != DOCA_SUCCESS) {
    fail(Status::driver, "the program could not open {}: {}", function.name, error_name(result));
  }
  return {device, rest};
}

doca_argp_device_rep_ctx Values::open_representor(std::string_view text) {
  const card::Function& manager = take_function(source_.card(), text);
  std::vector<std::unique_ptr<RepresentorInfo>> one;
  one.push_back(std::make_unique<RepresentorInfo>(take_representor(source_.card(), manager, text)));
  const doca_argp_device_ctx device = open_device(manager, text);
  doca_devinfo_rep** const list = source_.representors.publish(std::move(one));
  Representor& representor = source_.representors.open(live(list[0]));
  source_.representors.destroy_list(list);
  return {device, &representor};
}

}  // namespace softdpa::doca::argp
