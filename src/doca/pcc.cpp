#include "doca/pcc.h"

#include <unistd.h>

#include <algorithm>
#include <bit>

#include "dpa/admission.h"

namespace softdpa::doca {
namespace {

constexpr u32 max_mail_bytes = 16 * MiB;

const char* name_of_role(pcc::Role role) {
  return role == pcc::Role::reaction ? "reaction point" : "notification point";
}

const char* name_of_format(pcc::ProbeFormat format) {
  constexpr std::array names = {"CCMAD", "IFA1", "IFA2"};
  return names.at(static_cast<size_t>(format));
}

}  // namespace

void require_pcc(pcc::Role role, const DeviceInfo& device, card::Home& home) {
  device.card().require_dpa();
  if (const auto obstacle =
          obstacle_to(role, device.card(), device.function(), card::StoredSettings(home)))
    fail(Status::not_supported, "{}", *obstacle);
}

// Firmware keeps EUs for PCC beyond those that other programs may use.
void check_pcc_eus(std::span<const u32> eus) {
  for (const u32 eu : eus) {
    if (eu >= card::max_eus)
      fail(Status::invalid_value, "there is no EU {}; the last is {}", eu, card::max_eus - 1);
    if (std::ranges::count(eus, eu) > 1) fail(Status::invalid_value, "EU {} is named twice", eu);
  }
}

Pcc::Pcc(const Environment& environment, card::Home& home, Device& device, pcc::Role role)
    : environment_(environment),
      home_(home),
      device_(device),
      use_(device.users(), "PCC context"),
      process_(getpid()),
      configuration_{role} {
  require_pcc(role, device.info(), home);
}

Pcc::~Pcc() {
  if (process_ == getpid()) {
    runner_.reset();
    tracer_->deliver();
    return;
  }
  // In a forked child its thread is gone, and its locks may be held.
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new)
  static auto* const inherited = new std::vector<std::pair<pcc::Runner*, pcc::Tracer*>>;
  inherited->emplace_back(runner_.release(), tracer_.release());
}

pcc::Configuration& Pcc::configure() {
  if (runner_)
    fail(Status::bad_state, "the PCC context is started; set this before doca_pcc_start");
  return configuration_;
}

pcc::Configuration& Pcc::configure(pcc::Role role) {
  if (configuration_.role != role) {
    fail(Status::not_supported, "this is only for a {}, and the context is a {}",
         name_of_role(role), name_of_role(configuration_.role));
  }
  return configure();
}

void Pcc::set_app(const void* descriptor) {
  configure();
  app_ = dpa::App(descriptor);
}

void Pcc::set_threads(std::span<const u32> eus) {
  pcc::Configuration& configuration = configure();
  if (eus.size() < pcc::min_threads || eus.size() > pcc::max_threads) {
    fail(Status::invalid_value, "PCC takes from {} to {} threads, not {}", pcc::min_threads,
         pcc::max_threads, eus.size());
  }
  if (configuration.role == pcc::Role::notification && !std::has_single_bit(eus.size() - 1)) {
    fail(Status::invalid_value,
         "a notification point takes a power of two of threads and one more, not {}", eus.size());
  }
  check_pcc_eus(eus);
  configuration.threads = eus.size();
}

void Pcc::set_mailbox(u32 max_request, u32 max_response) {
  configure();
  if (max_request == 0 || std::max(max_request, max_response) > max_mail_bytes) {
    fail(Status::invalid_value,
         "a mailbox takes requests of 1 to {0} bytes, and responses of up to {0}", max_mail_bytes);
  }
  mailbox_ = {max_request, max_response, std::vector<u8>(max_request),
              std::vector<u8>(std::max(max_response, 1U))};
}

void Pcc::set_probe_format(u32 slot, pcc::ProbeFormat format) {
  pcc::Configuration& configuration = configure();
  if (slot >= pcc::probe_slots)
    fail(Status::invalid_value, "there are {} slots of probe formats, so none is {}",
         pcc::probe_slots, slot);
  if (configuration.probes[slot].format != format) configuration.probes[slot] = {format};
}

pcc::ProbeSlot& Pcc::probe(u32 slot, pcc::ProbeFormat format, std::optional<pcc::Role> role) {
  auto& probes = configure(role.value_or(configuration_.role)).probes;
  if (!probes.contains(slot) && format == pcc::ProbeFormat::ccmad) set_probe_format(slot, format);
  if (!probes.contains(slot) || probes[slot].format != format) {
    fail(Status::invalid_value, "this is for {} probes; give slot {} that format first",
         name_of_format(format), slot);
  }
  return probes[slot];
}

void Pcc::set_custom_header(u32 slot, u32 words) {
  pcc::ProbeSlot& own = probe(slot, pcc::ProbeFormat::ccmad, pcc::Role::reaction);
  pcc::require_setting(card::StoredSettings(home_), "ROCE_CC_STEERING_EXT", 2, "a custom header");
  if (words > pcc::max_header_words)
    fail(Status::invalid_value, "a custom header has at most {} words", pcc::max_header_words);
  for (const auto& [number, other] : configuration_.probes) {
    if (words != 0 && number != slot && other.custom_header_words != 0)
      fail(Status::invalid_value, "slot {} has a custom header, and only one may", number);
  }
  own.custom_header_words = words;
}

void Pcc::set_real_time(bool on) {
  pcc::Configuration& configuration = configure(pcc::Role::notification);
  if (on)
    pcc::require_setting(card::StoredSettings(home_), "REAL_TIME_CLOCK_ENABLE", 1,
                         "the real-time clock");
  configuration.real_time = on;
}

void Pcc::set_stamp_bits(u32 bits) {
  pcc::Configuration& configuration = configure(pcc::Role::notification);
  if (bits > 32) fail(Status::invalid_value, "a stamp has at most 32 bits, not {}", bits);
  if (bits != 0)
    pcc::require_setting(card::StoredSettings(home_), "FLEX_PARSER_PROFILE_ENABLE", 10,
                         "a stamp in responses");
  configuration.stamp_bits = bits;
}

void Pcc::start(dpa::Instruments instruments) {
  if (runner_) fail(Status::bad_state, "the PCC context is already started");
  if (!app_) fail(Status::bad_state, "the PCC context has no app; call doca_pcc_set_app first");
  if (configuration_.threads == 0)
    fail(Status::bad_state,
         "the PCC context has no threads; call doca_pcc_set_thread_affinity first");
  require_pcc(configuration_.role, device_.info(), home_);
  auto tenancy = dpa::admit(*app_, device_.card(), home_, nullptr);
  wait_expired_ = false;
  tracer_->set_active(true);
  try {
    runner_ = std::make_unique<pcc::Runner>(environment_, device_.card(), home_, app_->image(),
                                            configuration_, *tracer_, std::move(instruments));
  } catch (const Error&) {
    tracer_->deliver();
    throw;
  }
  tenancy_ = std::move(tenancy);
  tracer_->deliver();
}

pcc::Runner& Pcc::running() const {
  if (!runner_)
    fail(Status::bad_state, "the PCC context is not started; call doca_pcc_start first");
  if (process_ != getpid())
    fail(Status::bad_state, "the PCC context was started before a fork, and belongs to the parent");
  return *runner_;
}

void Pcc::stop() {
  if (running().is_own_thread())
    fail(Status::bad_state, "a trace handler cannot stop its own context");
  runner_.reset();
  tenancy_.reset();
  tracer_->deliver();
}

void Pcc::destroy() {
  if (runner_ && process_ == getpid()) stop();
  delete this;
}

pcc::ProcessState Pcc::state() const {
  const pcc::ProcessState state = running().state();
  return wait_expired_ ? std::max(state, pcc::ProcessState::deactivated) : state;
}

void Pcc::wait(int seconds) {
  std::optional<Nanoseconds> timeout;
  if (seconds >= 0) timeout = std::chrono::seconds(seconds);
  wait_expired_ = !running().wait(timeout) && seconds > 0;
}

Pcc::Mailbox& Pcc::mailbox() {
  running();
  if (!mailbox_)
    fail(Status::incomplete,
         "the PCC context has no mailbox; call doca_pcc_set_mailbox before the start");
  return *mailbox_;
}

void* Pcc::mailbox_buffer(bool for_response) {
  return (for_response ? mailbox().response : mailbox().request).data();
}

std::pair<u32, u32> Pcc::send_mail(u32 size) {
  Mailbox& box = mailbox();
  if (size > box.max_request)
    fail(Status::invalid_value, "the request has {} bytes, and the mailbox holds {}", size,
         box.max_request);
  const pcc::Guest::Reply reply =
      running().mail(std::span(box.request).first(size), box.max_request, box.max_response);
  std::ranges::copy(reply.bytes, box.response.begin());
  tracer_->deliver();
  return {reply.bytes.size(), reply.status};
}

void Pcc::set_tracing(bool on) {
  running();
  tracer_->set_active(on);
}

void Pcc::set_debugging(bool on) {
  running();
  debugging_ = on;
}

void Pcc::dump_debug() {
  pcc::Runner& runner = running();
  if (!debugging_) return;
  for (const std::string& line : runner.describe()) dpa::Stream().write(line + "\n");
}

}  // namespace softdpa::doca
