#include "doca/gpi/engine.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "doca/gpi/transfer.h"

namespace softdpa::doca {
namespace {

/// A descriptor takes at most two requests.
constexpr u32 descriptors_in_a_step = GpiEndpoint::ring_blocks / 2;

// A kernel's store wakes nobody, so the ring is looked at: often, unless it has long been unused.
constexpr std::chrono::microseconds between_looks{50};
constexpr std::chrono::milliseconds disuse{100};
constexpr std::chrono::milliseconds between_looks_in_disuse{1};

/// The immediates of a channel's last write, which no signal's index can be. Without one, a GPI
/// peer cannot tell a program that has finished from one that will never send the awaited signal.
constexpr u32 farewell = 0x8000'0000;
constexpr u32 farewell_after_failure = farewell + 1;

}  // namespace

GpiEngine::GpiEngine(const nic::ProtectionDomain& domain, GpiBinds& binds, GpiChannelMemory& memory,
                     const GpiChannelAttributes& attributes, u32 endpoints)
    : domain_(domain),
      binds_(binds),
      memory_(memory),
      attributes_(attributes),
      receive_ring_(std::bit_ceil(attributes.receives), {0, nic::terminating_key, 0}),
      receives_(domain, {.ring = nic::Place::of(receive_ring_.data()),
                         .size = static_cast<u32>(receive_ring_.size()),
                         .doorbell = nic::Place::of(&receive_doorbell_)}),
      endpoints_(endpoints) {
  receive_doorbell_.receive = attributes.receives;
  const nic::Nic::Control core(nic_);
  if (Director* const director = core->environment.director) director->give_up("a GPU takes part");
  core->feeders.push_back(this);
  core.settle();
}

GpiEngine::~GpiEngine() {
  const nic::Nic::Lock core(nic_);
  closed_ = true;
  std::erase(core->feeders, static_cast<nic::Feeder*>(this));
  for (const auto& endpoint : endpoints_) {
    if (endpoint == nullptr) continue;
    const bool in_order = !failed_ && endpoint->pending.empty();
    for (; !endpoint->pending.empty(); endpoint->pending.pop()) {
      binds_.count_uses(endpoint->pending.front().local_bind, -1);
      binds_.count_uses(endpoint->pending.front().remote_bind, -1);
    }
    if (!endpoint->connected || !endpoint->peer_signals || endpoint->ended) continue;
    endpoint->post({.opcode = nic::WqeOpcode::write_immediate,
                    .immediate = in_order ? farewell : farewell_after_failure});
    endpoint->ring(*core);
  }
  core.settle();
}

GpiEndpoint& GpiEngine::endpoint(u32 index) {
  if (index >= endpoints_.size())
    fail(Status::invalid_value, "there is no endpoint {}: num_ep is {}", index, endpoints_.size());
  if (endpoints_[index] == nullptr) {
    auto made = std::make_unique<GpiEndpoint>(domain_, index, completions_, receives_,
                                              [this](GpiEndpoint& failed) { end(failed, false); });
    const nic::Nic::Lock lock(nic_);
    endpoints_[index] = std::move(made);
  }
  return *endpoints_[index];
}

void GpiEngine::connect(GpiEndpoint& endpoint, nic::QpAttributes attributes,
                        const std::optional<BoundMemory>& peer_signals) {
  if (endpoint.qp.state() != nic::QpState::reset)
    fail(Status::bad_state, "endpoint {} is already connected", endpoint.index);
  attributes.access = nic::access::all;
  attributes.ends_with_peer = true;
  endpoint.peer_signals = peer_signals;  // Nothing reads it before the queue pair is connected.
  endpoint.qp.connect(attributes);
  const nic::Nic::Lock lock(nic_);
  endpoint.connected = true;
  review_signals();
}

std::string GpiEngine::summary() const {
  const nic::Nic::Lock lock(nic_);
  u64 connected = 0;
  u64 pending = 0;
  for (const auto& endpoint : endpoints_) {
    if (endpoint == nullptr) continue;
    connected += endpoint->connected;
    pending += endpoint->pending.size();
  }
  return fmt::format("{} descriptors taken, {} in flight{}; {} of {} endpoints connected, {} ended",
                     memory_.consumed(), pending, failed_ ? ", some failed" : "", connected,
                     endpoints_.size(), ended_endpoints_);
}

u32 GpiEngine::feed(nic::Core& core) {
  u32 taken = 0;
  for (GpiDescriptor next; taken < descriptors_in_a_step && memory_.peek(next) && start(next);
       ++taken) {
    if (environment_.log.enabled(LogLevel::trace)) [[unlikely]]
      environment_.log.write(LogLevel::trace, "GPI post: {}", next.describe());
    memory_.pop();
  }
  has_more_ = taken == descriptors_in_a_step;
  if (std::exchange(has_worked_, false) || taken != 0) last_work_ = core.now();
  if (taken == 0) return 0;
  memory_.publish_consumed();
  u32 cost = 0;
  for (GpiEndpoint* const endpoint : unrung_) cost += endpoint->ring(core);
  unrung_.clear();
  return std::max(cost, taken * nic::packet_cost);
}

Nanoseconds GpiEngine::next_look(Nanoseconds now) const {
  if (has_more_ || attributes_.low_latency != 0) return now;
  return now + (now - last_work_ < disuse ? between_looks : between_looks_in_disuse);
}

bool GpiEngine::start(const GpiDescriptor& descriptor) {
  try {
    const GpiReport report = descriptor.report();
    if (report.has_counter() && report.counter >= memory_.all_counters())
      fail(Status::invalid_value, "the channel has {} counters", memory_.user_counters());
    return descriptor.is_control() ? start_control(descriptor) : start_data(descriptor);
  } catch (const Error& refusal) {
    refuse(descriptor, refusal.what());
    return true;
  }
}

bool GpiEngine::start_data(const GpiDescriptor& descriptor) {
  if (descriptor.endpoint() >= endpoints_.size())
    fail(Status::invalid_value, "the channel has {} endpoints", endpoints_.size());
  GpiEndpoint* const endpoint = endpoints_[descriptor.endpoint()].get();
  if (endpoint == nullptr || !endpoint->connected)
    fail(Status::invalid_value, "the endpoint is not connected; call doca_gpi_channel_ep_connect");
  if (endpoint->pending.size() >= attributes_.in_flight) return false;

  GpiPending pending{descriptor.report()};
  if (descriptor.op() != DOCA_GPUNETIO_GPI_WQE_DATA_OP_EP_FLUSH) {
    if (endpoint->ended) {
      endpoint->lost_work = true;
      fail(Status::invalid_value, "the connection has failed, or its peer has gone");
    }
    const bool was_unrung = endpoint->has_unrung();
    post_transfer(descriptor, binds_,
                  {scratch_key_.region().start.address, sizeof scratch_, scratch_key_.key()},
                  *endpoint, pending);
    if (!was_unrung) unrung_.push_back(endpoint);
  }
  enqueue(*endpoint, std::move(pending));
  return true;
}

bool GpiEngine::start_control(const GpiDescriptor& descriptor) {
  const auto index_below = [](u16 index, u32 count, const char* what) {
    if (index >= count)
      fail(Status::invalid_value, "the channel has {} {}s, and so no {} {}", count, what, what,
           index);
    return index;
  };
  switch (descriptor.op()) {
    case DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_RESET:
    case DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_RESET_NO_WRITEBACK:
      memory_.reset_counter(index_below(descriptor.counter(), memory_.user_counters(), "counter"));
      if (descriptor.op() == DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_RESET)
        memory_.publish_counter(descriptor.counter());
      return true;
    case DOCA_GPUNETIO_GPI_WQE_CTRL_OP_COUNTER_WRITEBACK:
      memory_.publish_counter(index_below(descriptor.counter(), memory_.all_counters(), "counter"));
      return true;
    case DOCA_GPUNETIO_GPI_WQE_CTRL_OP_SIGNAL_RESET:
      memory_.reset_signal(index_below(descriptor.signal(), memory_.signal_count(), "signal"));
      conclude(descriptor.report(), true);
      return true;
    case DOCA_GPUNETIO_GPI_WQE_CTRL_OP_CHANNEL_FLUSH:
      return start_channel_flush(descriptor.report());
    default:
      fail(Status::invalid_value, "softdpa does not have this operation");
  }
}

bool GpiEngine::start_channel_flush(GpiReport report) {
  const auto flush = std::make_shared<GpiChannelFlush>();
  for (const auto& endpoint : endpoints_) {
    if (endpoint == nullptr || !endpoint->connected) continue;
    if (endpoint->pending.size() >= attributes_.in_flight) return false;
    ++flush->waiting;
  }
  if (flush->waiting == 0) conclude(report, true);
  for (const auto& endpoint : endpoints_) {
    if (endpoint != nullptr && endpoint->connected)
      enqueue(*endpoint, {.report = report, .channel_flush = flush});
  }
  return true;
}

void GpiEngine::refuse(const GpiDescriptor& descriptor, std::string_view why) {
  Finding finding{Rule::completion_error, fmt::format("a GPI descriptor fails: {}", why)};
  finding.add("request", fmt::format("{}, number {} of its channel", descriptor.describe(),
                                     memory_.consumed()));
  environment_.findings.raise(finding.add("created", made_));
  failed_ = true;
  if (!descriptor.is_control() && descriptor.endpoint() < endpoints_.size()) {
    memory_.mark_failure(memory_.user_counters() + descriptor.endpoint());
    // For flushes that report to a counter of the program's.
    if (const auto& endpoint = endpoints_[descriptor.endpoint()]) endpoint->lost_work = true;
  }
  if (descriptor.counter() < memory_.all_counters()) conclude(descriptor.report(), false);
}

void GpiEngine::enqueue(GpiEndpoint& endpoint, GpiPending pending) {
  binds_.count_uses(pending.local_bind, 1);
  binds_.count_uses(pending.remote_bind, 1);
  endpoint.pending_reads += pending.reads;
  endpoint.pending.push(std::move(pending));
  retire_flushes(endpoint);
}

bool GpiEngine::take(const nic::Cqe& entry) {
  if (closed_) return true;
  has_worked_ = true;
  GpiEndpoint& endpoint = *endpoints_[entry.user_index];
  if (!entry.is_request()) {
    receive(endpoint, entry);
    return true;
  }
  // If the first of two requests fails, the second is flushed, and the descriptor ends with that.
  if (endpoint.pending.front().last_request != entry.wqe_counter) return true;
  environment_.log.write(LogLevel::trace, "GPI poll: a descriptor on endpoint {} has {}",
                         endpoint.index, entry.failed() ? "failed" : "completed");
  if (entry.failed()) {
    endpoint.lost_work = failed_ = true;
    memory_.mark_failure(memory_.user_counters() + endpoint.index);
  }
  retire(endpoint, !entry.failed());
  retire_flushes(endpoint);
  return true;
}

void GpiEngine::retire_flushes(GpiEndpoint& endpoint) {
  while (!endpoint.pending.empty() && !endpoint.pending.front().last_request)
    retire(endpoint, !endpoint.lost_work);
}

void GpiEngine::retire(GpiEndpoint& endpoint, bool success) {
  const GpiPending done = std::move(endpoint.pending.front());
  endpoint.pending.pop();
  binds_.count_uses(done.local_bind, -1);
  binds_.count_uses(done.remote_bind, -1);
  endpoint.pending_reads -= done.reads;
  if (GpiChannelFlush* const flush = done.channel_flush.get()) {
    flush->failed |= !success;
    if (--flush->waiting != 0) return;
    success = !flush->failed;
  }
  conclude(done.report, success);
}

void GpiEngine::conclude(GpiReport report, bool success) {
  if (!report.has_counter()) return;
  success ? memory_.count_success(report) : memory_.mark_failure(report.counter);
}

void GpiEngine::receive(GpiEndpoint& endpoint, const nic::Cqe& entry) {
  receive_doorbell_.receive = (receive_doorbell_.receive + 1) & 0xffff;
  if (entry.opcode() != nic::CqeOpcode::write_immediate) return;
  const u32 signal = entry.immediate;
  if (signal < memory_.signal_count()) {
    environment_.log.write(LogLevel::trace, "GPI poll: signal {} from endpoint {}", signal,
                           endpoint.index);
    memory_.count_signal(signal);
  } else if (endpoint.peer_signals && signal >= farewell) {
    end(endpoint, signal == farewell);
  } else {
    Finding finding{Rule::completion_error,
                    fmt::format("endpoint {} of a GPI channel is sent signal {}, and there are {}",
                                endpoint.index, signal, memory_.signal_count())};
    environment_.findings.raise(finding.add("created", made_));
  }
}

void GpiEngine::end(GpiEndpoint& endpoint, bool in_order) {
  if (closed_ || std::exchange(endpoint.ended, true)) return;
  environment_.log.write(in_order ? LogLevel::debug : LogLevel::warning, "GPI endpoint {} {}",
                         endpoint.index,
                         in_order ? "was closed by its peer" : "has failed, or its peer has gone");
  ++ended_endpoints_;
  lost_signaller_ |= endpoint.peer_signals && !in_order;
  review_signals();
}

void GpiEngine::review_signals() {
  memory_.set_signals_ended(lost_signaller_ ||
                            std::ranges::none_of(endpoints_, [](const auto& endpoint) {
                              return endpoint && endpoint->connected && !endpoint->ended;
                            }));
}

}  // namespace softdpa::doca
