#include "fabric/programs.h"

#include <fmt/format.h>

#include "base/text.h"
#include "dpa/machine.h"
#include "pcc/notification_point.h"
#include "pcc/reaction_point.h"

namespace softdpa::fabric {
namespace {

/// A PCC program has one stack and allocates nothing.
Settings for_small_programs(Settings settings) {
  settings.heap_size = 32 * KiB;
  return settings;
}

/// Besides the library's own.
bool has_globals(const std::optional<Algorithm::Program>& program) {
  if (!program) return false;
  const isa::DeviceElf elf(program->image.elfs.at(0));
  u64 writable = 0;
  for (const isa::Segment& segment : elf.segments())
    writable += segment.writable ? segment.size : 0;
  const isa::Symbol* const state = elf.find_symbol("softdpa_pcc_state");
  return writable > (state != nullptr ? state->size : 0);
}

void deliver_mail(pcc::Guest& guest, const Algorithm::Program& program) {
  if (program.mail.empty()) return;
  const u32 status = guest.mail(program.mail, program.mail.size(), 4 * KiB).status;
  if (status != 0) {
    fail(Status::invalid_value, "{} refused the {} bytes for its mailbox, with status {}",
         printable(program.image.app_name), program.mail.size(), status);
  }
}

void set_parameter(pcc::ReactionPoint& program, u8 slot_id, u32 number, const Value& given) {
  using Change = pcc::ReactionPoint::Change;
  pcc::Slot& slot = program.slots().at(0, slot_id);
  const pcc::Item& item = slot.algorithm->parameters[number];
  const u32 value = given.count(item.min, item.max);
  const Change change = program.set_parameters(0, slot_id, number, {&value, 1});
  if (change == Change::read_only) given.refuse("this parameter is read-only");
  if (change != Change::done && change != Change::not_stored) {
    given.refuse("the algorithm refuses the value {}", value);
  }
  if (change == Change::not_stored) slot.parameters[number] = value;
}

std::vector<NamedValue> describe_items(const std::vector<pcc::Item>& items) {
  std::vector<NamedValue> values;
  for (const pcc::Item& item : items) {
    const std::string_view name = trim(item.name());
    const std::string_view rest = std::string_view(item.text).substr(item.name().size());
    values.push_back({name.empty() ? std::to_string(values.size()) : std::string(name),
                      std::string(trim(rest.substr(!rest.empty())))});
  }
  return values;
}

void add_counts(ProgramResult& result, const pcc::Slots& slots, u8 slot_id) {
  const pcc::Slot& slot = slots.at(0, slot_id);
  for (size_t i = 0; i < std::min(result.counters.size(), slot.counters.size()); ++i) {
    result.counters[i].value += slot.counters[i];
  }
  for (const auto& [key, histogram] : slots.histograms()) {
    if (key.first != 0) continue;
    HistogramResult& sum = result.histograms[key.second];
    if (sum.counts.empty()) {
      sum = {histogram.text,
             {histogram.edges().begin(), histogram.edges().end()},
             std::vector<u64>(histogram.bins)};
    }
    for (size_t i = 0; i < std::min<size_t>(sum.counts.size(), histogram.bins); ++i) {
      sum.counts[i] += histogram.counts()[i];
    }
  }
}

}  // namespace

bool names_parameter(const Value& key, std::string_view name, size_t number) {
  return key.name == std::to_string(number) || to_upper(key.name) == to_upper(trim(name));
}

/// The DPA that all instances run on, by the simulation's clock.
struct Programs::Card final : Clock {
  explicit Card(Programs& given_owner)
      : owner(given_owner),
        settings(for_small_programs(owner.audience_.settings)),
        environment{settings, *this, log, owner.audience_.findings},
        card(settings),
        machine(environment, card) {}

  Nanoseconds now() const override {
    return Nanoseconds(owner.network_.clock_ns(owner.calendar_.now()));
  }

  Programs& owner;
  const Settings settings;
  Log log;
  const Environment environment;
  const card::Card card;
  dpa::Machine machine;
};

struct Programs::Nic final : pcc::Surroundings {
  Nic(Programs& given_owner, u32 given_link) : owner(given_owner), link(given_link) {}

  u64 port_speed(u32 port) const override {
    return port == 0 ? owner.scenario_.topology.links[link].rate : 0;
  }
  u64 sent_bytes(u32 port) const override {
    return port == 0 ? owner.network_.ports()[link].sent_bytes : 0;
  }
  u64 received_bytes(u32 port) const override {
    return port == 0 ? owner.network_.ports()[link ^ 1].sent_bytes : 0;
  }
  void print(u32 /*rank*/, std::string_view text) override {
    if (owner.audience_.print) owner.audience_.print(owner.calendar_.time(), host(), text);
  }
  /// The formats are the host program's, and there is none here.
  void trace(const pcc::Trace& record) override {
    if (!owner.audience_.traces) return;
    print(record.rank,
          fmt::format("trace {}: {}", record.format, fmt::join(record.arguments, " ")));
  }

  const std::string& host() const {
    const Topology& topology = owner.scenario_.topology;
    return topology.nodes[topology.links[link].from].name;
  }

  Programs& owner;
  u32 link;  ///< That of its latest event, if it is shared.
  std::optional<pcc::ReactionPoint> reaction;
  std::optional<pcc::NotificationPoint> notification;
};

Programs::Programs(const Scenario& scenario, const Algorithm& algorithm, const Audience& audience,
                   const Calendar& calendar, Network& network)
    : scenario_(scenario),
      algorithm_(algorithm),
      audience_(audience),
      calendar_(calendar),
      network_(network),
      probe_format_(scenario.nic.probe.value_or(algorithm.probe)),
      shared_(scenario.nic.shared_program.value_or(!has_globals(algorithm.reaction) &&
                                                   !has_globals(algorithm.notification))),
      card_(std::make_unique<Card>(*this)),
      by_link_(scenario.topology.links.size()) {
  if (!algorithm.reaction) return;
  // The first sender's instance says what all of them want.
  u32 link = 0;
  while (scenario.topology.links[link].from != scenario.flows[0].source) ++link;
  Nic& first = nic(link);
  load_reaction_point(first);
  using enum pcc::EventType;
  for (const pcc::EventType type : {cnp, tx, ack, nack, rtt}) {
    wanted_ |= u32{first.reaction->wants(type)} << static_cast<int>(type);
  }
}

Programs::~Programs() = default;

Programs::Nic& Programs::nic(u32 link) {
  if (by_link_[link] == nullptr) [[unlikely]] {
    const std::vector<Topology::Link>& links = scenario_.topology.links;
    auto found = std::ranges::find_if(nics_, [&](const auto& other) {
      return shared_ && links[other->link].rate == links[link].rate;
    });
    if (found == nics_.end()) found = nics_.insert(found, std::make_unique<Nic>(*this, link));
    by_link_[link] = found->get();
  }
  by_link_[link]->link = link;
  return *by_link_[link];
}

[[gnu::noinline]] void Programs::load_reaction_point(Nic& nic) {
  pcc::ReactionPoint& program =
      nic.reaction.emplace(card_->machine, algorithm_.reaction->image, nic,
                           pcc::ReactionOptions{.custom_header_words = pcc::max_header_words});
  const std::optional<Value>& chosen = scenario_.nic.slot;
  slot_ = chosen ? chosen->count(0, pcc::slot_count - 1) : program.slots().first_enabled(0);
  const pcc::Slot& slot = program.slots().at(0, slot_);
  if (chosen && !slot.enabled) {
    chosen->refuse("{} has not enabled this slot", printable(algorithm_.name));
  }
  for (u32 i = 0; slot.algorithm != nullptr && i < slot.algorithm->parameters.size(); ++i) {
    for (const Value& given : scenario_.parameters) {
      if (names_parameter(given, slot.algorithm->parameters[i].name(), i)) {
        set_parameter(program, slot_, i, given);
      }
    }
  }
  deliver_mail(program, *algorithm_.reaction);
}

pcc::Verdict Programs::react(u32 link, pcc::FlowContext& context, const pcc::Event& event) {
  Nic& own = nic(link);
  if (!own.reaction) load_reaction_point(own);
  const std::optional<pcc::Verdict> verdict = own.reaction->handle(context, event);
  if (!verdict) crashed(link);
  HandlerCost& cost = costs_[static_cast<int>(event.type)];
  ++cost.events;
  cost.instructions += verdict->instructions;
  cost.most = std::max(cost.most, verdict->instructions);
  return *verdict;
}

std::optional<pcc::Response> Programs::answer(u32 link, const pcc::Probe& probe) {
  if (!algorithm_.notification) {
    return pcc::stamp_response(probe.sent_ns, probe.arrival_ns, probe.arrival_ns);
  }
  Nic& own = nic(link);
  if (!own.notification) {
    own.notification.emplace(card_->machine, algorithm_.notification->image, own);
    deliver_mail(*own.notification, *algorithm_.notification);
  }
  const std::optional<pcc::Response> response = own.notification->answer(probe);
  if (own.notification->has_crashed()) crashed(link);
  return response;
}

void Programs::crashed(u32 link) const {
  fail(Status::driver, "{} crashed on host {}, {} us into the run with seed {}",
       printable(algorithm_.name), printable(by_link_[link]->host()),
       in_microseconds(calendar_.time()), scenario_.seed);
}

ProgramResult Programs::result() const {
  ProgramResult result;
  if (!algorithm_.reaction) return result;
  const pcc::Slot& slot = nics_[0]->reaction->slots().at(0, slot_);
  if (slot.algorithm != nullptr) {
    result.description = slot.algorithm->text;
    result.parameters = describe_items(slot.algorithm->parameters);
    result.counters = describe_items(slot.algorithm->counters);
    for (size_t i = 0; i < result.parameters.size(); ++i) {
      result.parameters[i].value = slot.parameters[i];
    }
  }
  for (const std::unique_ptr<Nic>& each : nics_) {
    if (each->reaction) add_counts(result, each->reaction->slots(), slot_);
  }
  using enum pcc::EventType;
  const std::pair<const char*, pcc::EventType> types[] = {
      {"tx", tx}, {"ack", ack}, {"nack", nack}, {"cnp", cnp}, {"rtt", rtt}};
  for (const auto& [name, type] : types) {
    const HandlerCost& cost = costs_[static_cast<int>(type)];
    if (cost.events != 0) result.costs.emplace_back(name, cost);
  }
  return result;
}

}  // namespace softdpa::fabric
