#include "pcc/live/runner.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>

#include "base/survey.h"
#include "base/thread.h"
#include "base/unix_socket.h"
#include "pcc/live/core_file.h"

namespace softdpa::pcc {
namespace {

constexpr Nanoseconds standby_poll = std::chrono::milliseconds(10);
constexpr Nanoseconds settings_poll = std::chrono::milliseconds(100);

/// As poll(), but to the nanosecond. No timeout is for ever.
int poll_for(std::span<pollfd> descriptors, std::optional<Nanoseconds> timeout) {
  const i64 length = std::max<i64>(timeout.value_or(Nanoseconds()).count(), 0);
  const timespec limit{length / 1'000'000'000, length % 1'000'000'000};
  return ppoll(descriptors.data(), descriptors.size(), timeout ? &limit : nullptr, nullptr);
}

}  // namespace

Runner::Runner(const Environment& environment, const card::Card& card, card::Home& home,
               const isa::Image& image, Configuration configuration, Tracer& tracer,
               dpa::Instruments instruments)
    : host_(environment),
      card_(card),
      home_(home),
      configuration_(std::move(configuration)),
      app_name_(image.app_name),
      tracer_(tracer) {
  machine_.instruments = std::move(instruments);
  read_ports(at_start_);
  load(image);
  take_role();
  eventfd_t ignored = 0;
  eventfd_read(change_bell_.get(), &ignored);
  watch_.emplace([this](Survey& survey) { look(survey); });
  thread_ = start_service_thread("softdpa-pcc", [this] { run(); });
}

Runner::~Runner() {
  watch_.reset();
  stopping_ = true;
  nic::ring_bell(stop_bell_);
  thread_.join();
  enter(ProcessState::deactivated);
}

void Runner::load(const isa::Image& image) {
  const u32 threads = configuration_.threads - 1;
  Surroundings& surroundings = *this;
  if (configuration_.role == Role::notification) {
    notification_.emplace(
        machine_, image, surroundings,
        NotificationOptions{threads, configuration_.stamp_bits, configuration_.stamp_shift});
    return;
  }
  ReactionOptions options{threads};
  for (const auto& [number, slot] : configuration_.probes)
    options.custom_header_words =
        std::max<u32>(options.custom_header_words, slot.custom_header_words);
  reaction_.emplace(machine_, image, surroundings, options);
  network_.emplace(*reaction_, probes_, ports_, clock_, *board_);
}

Guest& Runner::guest() {
  if (reaction_) return *reaction_;
  return notification_.value();
}

void Runner::run() {
  while (!stopping_) {
    Nanoseconds pause = settings_poll;
    try {
      const std::lock_guard lock(mutex_);
      pause = turn();
    } catch (const std::exception& error) {
      host_.log.write(LogLevel::error, "PCC app {} has stopped: {}", app_name_, error.what());
      const std::lock_guard lock(mutex_);
      enter(ProcessState::error);
    }
    tracer_.deliver();
    sleep(pause);
  }
}

Nanoseconds Runner::turn() {
  if (state_ > ProcessState::standby) return std::chrono::hours(1);
  follow_changes();
  if (state_ == ProcessState::standby) take_role();
  Nanoseconds pause = state_ == ProcessState::standby ? standby_poll : settings_poll;
  if (tenure_) {
    if (tenure_->controller) pause = tenure_->controller->tick();
    while (Fd client = accept_from(tenure_->listener))
      tenure_->clients.push_back(std::move(client));
    std::erase_if(tenure_->clients, [&](const Fd& client) {
      return await_input({&client}, {}) != nullptr && !serve(client);
    });
  }
  if (guest().has_crashed()) enter(ProcessState::error);
  return pause;
}

void Runner::sleep(Nanoseconds length) {
  std::vector<pollfd> wanted{{stop_bell_.get(), POLLIN, 0}};
  {
    const std::lock_guard lock(mutex_);
    if (tenure_) {
      wanted.push_back({tenure_->listener.get(), POLLIN, 0});
      for (const Fd& client : tenure_->clients) wanted.push_back({client.get(), POLLIN, 0});
    }
  }
  poll_for(wanted, length);
}

void Runner::read_ports(const card::StoredSettings& stored) {
  for (u32 port = 0; port < card_.model().ports; ++port) {
    ports_[port] = stored.port(port);
    if (ports_[port].speed == 0) ports_[port].speed = card_.model().bits_per_second;
  }
}

void Runner::follow_changes() {
  const u32 changes = changes_.value();
  if (std::exchange(seen_changes_, changes) == changes) return;
  const card::StoredSettings stored(home_);
  if (stored.resets() != at_start_.resets()) return enter(ProcessState::deactivated);
  const Ports before = ports_;
  read_ports(stored);
  for (u32 port = 0; port < max_ports; ++port) {
    if (ports_[port].speed != before[port].speed) guest().port_changed(port);
  }
  if (reaction_) probes_.reconnect();
}

void Runner::take_role() {
  std::unique_ptr<card::Claim> claim =
      home_.claim(role_resource, static_cast<u64>(configuration_.role));
  if (!claim) return;
  Fd listener = listen_at(role_socket(home_, configuration_.role));
  Tenure& tenure = tenure_.emplace(std::move(claim), std::move(listener));
  if (network_) {
    std::array<bool, max_ports> by_destination{};
    for (u32 port = 0; port < card_.model().ports; ++port)
      by_destination[port] =
          at_start_.current(fmt::format("ROCE_CC_SHAPER_COALESCE_P{}", port + 1)) == 1;
    tenure.controller.emplace(card_, *board_, *network_, host_clock_, by_destination);
  }
  enter(ProcessState::active);
}

void Runner::enter(ProcessState state) {
  if (state != ProcessState::active && tenure_) {
    if (const std::optional<Finding> finding = unused_slot(); finding && !unused_slot_told_)
      host_.findings.raise(*finding);
    tenure_.reset();
  }
  changes_.raise();
  if (state_.exchange(state) != state) nic::ring_bell(change_bell_);
}

bool Runner::serve(const Fd& client) {
  if (notification_) {
    std::optional<ProbeMessage> message = receive_message<ProbeMessage>(client);
    if (message) answer_probe(*notification_, configuration_, clock_, *message);
    return message && send_message(client, *message);
  }
  std::optional<RegisterMessage> message = receive_message<RegisterMessage>(client);
  if (!message) return false;
  try {
    execute(message->contents, reaction_.value(), message->port);
  } catch (const Error& error) {
    std::string_view(error.what()).copy(message->refusal.data(), message->refusal.size() - 1);
  }
  return send_message(client, *message);
}

bool Runner::wait(std::optional<Nanoseconds> timeout) {
  pollfd bell{change_bell_.get(), POLLIN, 0};
  const Watch waiting = blocked_call("waits for the PCC process's state to change");
  if (state_ > ProcessState::standby) return true;
  // The kernel never restarts a poll after a signal's handler, whatever its flags.
  const int ready = poll_for({&bell, 1}, timeout);
  eventfd_t ignored = 0;
  if (ready > 0) eventfd_read(bell.fd, &ignored);
  return ready != 0;
}

Guest::Reply Runner::mail(std::span<const u8> request, u32 max_request, u32 max_response) {
  const std::lock_guard lock(mutex_);
  try {
    return guest().mail(request, max_request, max_response);
  } catch (const Error&) {
    if (guest().has_crashed()) enter(ProcessState::error);
    throw;
  }
}

void Runner::print(u32 rank, std::string_view text) {
  dpa::Stream().write(fmt::format("/{:3}/{}", rank, text));
}

void Runner::crashed(const Finding& finding, const engine::Hart& registers) {
  if (configuration_.core_file.empty()) return;
  try {
    write_file(configuration_.core_file, core_text(app_name_, finding, registers));
  } catch (const Error& error) {
    host_.log.write(LogLevel::error, "no core dump: {}", error.what());
  }
}

std::vector<std::string> Runner::describe() {
  constexpr std::array states = {"ACTIVE", "STANDBY", "DEACTIVATED", "in ERROR"};
  const std::lock_guard lock(mutex_);
  std::vector<std::string> lines;
  if (tenure_ && tenure_->controller) lines = tenure_->controller->describe();
  std::string heading =
      fmt::format("PCC app {} is {}", app_name_, states.at(static_cast<size_t>(state())));
  if (network_) {
    heading += fmt::format(": {} events in its slots, {} in the internal slot",
                           network_->slot_events(), network_->bypassing_events());
  }
  lines.insert(lines.begin(), heading);
  return lines;
}

// A program that never passes an event on to the built-in algorithm handles the internal slot's
// itself, and misses nothing.
std::optional<Finding> Runner::unused_slot() const {
  if (!reaction_ || !network_ || !tenure_ || !tenure_->controller || network_->slot_events() != 0 ||
      network_->bypassing_events() == 0 || tenure_->controller->bypass().flow.empty() ||
      !reaction_->has_default_algorithm())
    return std::nullopt;
  const Controller::Bypass& bypass = tenure_->controller->bypass();
  Finding finding{
      Rule::pcc_slot_unused,
      fmt::format(
          "flows have run, and the algorithm of app {} has had no event: all came in slot {}, "
          "the built-in algorithm's",
          app_name_, internal_slot)};
  finding.advice = !bypass.negotiated
                       ? "a flow gets a slot only if it connects through rdma_cm; give perftest -R"
                       : "enable a slot, with doca_pcc_dev_init_algo_slot or with PPCC's command 1";
  return finding.add("flow", bypass.flow).add("started", started_);
}

void Runner::look(Survey& survey) {
  if (survey.draws()) {
    for (std::string& line : describe()) survey.show(Part::device_code, std::move(line));
  }
  const std::lock_guard lock(mutex_);
  std::optional<Finding> finding = unused_slot();
  if (!finding || !survey.persists(this, Rule::pcc_slot_unused, 0)) return;
  survey.raise(std::move(*finding));
  unused_slot_told_ |= survey.occasion != Survey::Occasion::asked;
}

}  // namespace softdpa::pcc
