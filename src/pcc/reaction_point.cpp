#include "pcc/reaction_point.h"

#include <algorithm>
#include <cstring>

#include "base/endian.h"

namespace softdpa::pcc {
namespace {

constexpr std::string_view reaction_role = "reaction point";

template <bool (Slots::*member)()>
u64 on_slots(Guest& guest) {
  return (static_cast<ReactionPoint&>(guest).slots().*member)() ? DOCA_PCC_DEV_STATUS_OK
                                                                : DOCA_PCC_DEV_STATUS_FAIL;
}

u16 clipped(u32 count) {
  return std::min<u32>(count, 0xffff);
}

void write_event(const Event& event, doca_pcc_dev_event_t& out) {
  const bool is_tx = event.type == EventType::tx;
  out = {.vhca_id = event.vhca_id,
         .rtt_resp_port_type = event.peer_port_type,
         .ev_attr = {.ev_type = static_cast<u8>(event.type),
                     .ev_subtype = static_cast<u8>(event.cause),
                     .port_num = event.port & 0xfU,
                     .flags = (is_tx ? DOCA_PCC_DEV_TX_FLAG_ACK_EXPECTED : 0U) |
                              (event.probe_sent ? DOCA_PCC_DEV_TX_FLAG_RTT_REQ_SENT : 0U)},
         .flow_tag = event.flow_tag,
         .sn = event.sn,
         .timestamp = event.timestamp};
  if (is_tx) {
    out.ev_spec_attr.roce_tx = {
        event.first_timestamp,
        {clipped(event.bytes / 32 + (event.bytes % 32 != 0)), clipped(event.count)},
        {swap_big_endian(event.qpn)}};
  } else if (event.type == EventType::rtt) {
    std::memcpy(&out.ev_spec_attr, event.response.data(), event.response.size());
  } else {
    out.ev_spec_attr.ack_nack_cnp = {
        event.first_timestamp, event.first_sn, {clipped(event.count), 0}};
  }
}

const char* name_of(EventType type) {
  constexpr std::array names = {"a CNP", "a TX", "an ACK", "a NACK", "an RTT"};
  return names.at(static_cast<size_t>(type) - static_cast<size_t>(EventType::cnp));
}

}  // namespace

Service ReactionPoint::find_service(std::string_view name) {
  static constexpr std::pair<std::string_view, Service> services[] = {
      {"doca_pcc_dev_algo_init_counter", on_slots<&Slots::init_counter>},
      {"doca_pcc_dev_algo_init_metadata", on_slots<&Slots::init_metadata>},
      {"doca_pcc_dev_algo_init_param", on_slots<&Slots::init_parameter>},
      {"doca_pcc_dev_algo_register_hist_ids", on_slots<&Slots::register_histograms>},
      {"doca_pcc_dev_histogram_init", on_slots<&Slots::init_histogram>},
      {"doca_pcc_dev_init_algo_slot", on_slots<&Slots::init_slot>},
      {"doca_pcc_dev_set_counter_type", on_slots<&Slots::set_counter_type>},
      {"doca_pcc_dev_custom_header_set",
       [](Guest& guest) -> u64 { return !static_cast<ReactionPoint&>(guest).set_custom_header(); }},
  };
  for (const auto& [known, service] : services) {
    if (known == name) return service;
  }
  return nullptr;
}

ReactionPoint::ReactionPoint(dpa::Machine& machine, const isa::Image& image,
                             Surroundings& surroundings, ReactionOptions options)
    : Guest(machine, image, surroundings, options.threads, find_service),
      options_(options),
      algorithm_(need_handler("doca_pcc_dev_user_algo", reaction_role)),
      slots_(*this),
      context_(process(), sizeof(doca_pcc_dev_algo_ctxt_t)),
      event_(process(), sizeof(doca_pcc_dev_event_t)),
      attributes_(process(), sizeof(doca_pcc_dev_attr_t)),
      results_(process(), sizeof(doca_pcc_dev_results_t)) {
  const Handler init = need_handler("doca_pcc_dev_user_init", reaction_role);
  for (const char* const name : {"doca_pcc_dev_user_declare_memory", "softdpa_pcc_default_init"}) {
    if (const Handler handler = find_handler(name); handler.address != 0) call(handler, {});
  }
  const dpa::LibraryBlock mask(process(), sizeof discarded_);
  call(init, {mask.address()});
  std::memcpy(&discarded_, mask.bytes(), sizeof discarded_);
  announce_ports();
}

std::optional<Verdict> ReactionPoint::handle(FlowContext& flow, const Event& event) {
  auto& results = *reinterpret_cast<doca_pcc_dev_results_t*>(results_.bytes());
  results = {};
  write_event(event, *reinterpret_cast<doca_pcc_dev_event_t*>(event_.bytes()));
  *reinterpret_cast<doca_pcc_dev_attr_t*>(attributes_.bytes()) = {event.slot, 0};
  std::memcpy(context_.bytes(), flow.words.data(), sizeof flow.words);

  const u64 before = retired();
  flow_ = &flow;
  const bool returned = call(algorithm_, {context_.address(), event_.address(),
                                          attributes_.address(), results_.address()})
                            .has_value();
  flow_ = nullptr;
  if (!returned) return std::nullopt;
  next_rank();

  std::memcpy(flow.words.data(), context_.bytes(), sizeof flow.words);
  if (results.rate - 1 >= max_rate && !rate_reported_) report_rate(results.rate, event);
  return Verdict{std::clamp(results.rate, 1U, max_rate), results.rtt_req != 0,
                 static_cast<u8>(results.probe_type_slot), static_cast<u32>(retired() - before)};
}

void ReactionPoint::report_rate(u32 rate, const Event& event) {
  rate_reported_ = true;
  warn_once(
      algorithm_,
      {Rule::pcc_bad_rate,
       fmt::format(
           "the algorithm answered {} event in slot {} with a rate of {}, so the flow gets {}",
           name_of(event.type), event.slot, rate, std::clamp(rate, 1U, max_rate)),
       {},
       "set results->rate, from 1 to DOCA_PCC_DEV_MAX_RATE, for every type of event and "
       "every slot, even when it stays the same"});
}

void ReactionPoint::explain(Finding& finding, u64 address) const {
  if (finding.rule != Rule::heap_overflow ||
      address - context_.address() >=
          sizeof(doca_pcc_dev_algo_ctxt_t) + engine::Memory::min_redzone)
    return;
  finding.add("which is", "the flow's context");
  finding.advice = "a flow has 48 bytes of context; shrink the struct, or keep the rest in a table";
}

bool ReactionPoint::set_custom_header() {
  const u32 words = word_argument(3);
  if (flow_ == nullptr || words == 0 ||
      words > std::min(options_.custom_header_words, max_header_words))
    return false;
  std::memcpy(flow_->custom_header.data(),
              access(argument(2), sizeof(u32) * words, engine::Access::read), sizeof(u32) * words);
  return true;
}

ReactionPoint::Change ReactionPoint::set_parameters(u32 port, u32 slot, u32 first,
                                                    std::span<const u32> values) {
  if (port >= max_ports || slot >= slot_count) return Change::no_such_parameter;
  Slot& own = slots_.at(port, slot);
  if (values.empty() || first + values.size() > own.parameters.size())
    return Change::no_such_parameter;
  for (u32 i = 0; i < values.size(); ++i) {
    const Item& parameter = own.algorithm->parameters[first + i];
    // A write of all of them has to repeat those that cannot change.
    if (values.size() > 1 && values[i] == own.parameters[first + i]) continue;
    if (parameter.permissions != 1) return Change::read_only;
    if (values[i] < parameter.min || values[i] > parameter.max) return Change::out_of_range;
  }

  const std::span<u32> stored = own.parameters.subspan(first, values.size());
  if (own.index == DOCA_PCC_DEV_ALGO_INDEX_INTERNAL) {
    std::ranges::copy(values, stored.begin());
    return Change::done;
  }
  const Handler handler = find_handler("doca_pcc_dev_user_set_algo_params");
  if (handler.address == 0) return Change::refused;
  const dpa::LibraryBlock offered(process(), values.size_bytes());
  std::memcpy(offered.bytes(), values.data(), values.size_bytes());
  const std::vector<u32> earlier(own.parameters.begin(), own.parameters.end());
  const std::optional<u64> status =
      call(handler, {port, slot, first, values.size(), offered.address(),
                     slots_.address_of(own.parameters.data())});
  if (!status || static_cast<u32>(*status) != DOCA_PCC_DEV_STATUS_OK) return Change::refused;

  const bool ignored =
      std::ranges::equal(earlier, own.parameters) && !std::ranges::equal(values, stored);
  for (u32 i = 0; i < values.size(); ++i) {
    own.unstored.erase(first + i);
    if (ignored) own.unstored[first + i] = values[i];
  }
  return ignored ? Change::not_stored : Change::done;
}

void ReactionPoint::report_unstored(u32 slot, u32 id) {
  warn_once(find_handler("doca_pcc_dev_user_set_algo_params"),
            {Rule::pcc_param_ignored,
             fmt::format("parameter {} of slot {} was accepted and not stored: PPCC reads the new "
                         "value back, and the algorithm's array keeps the old",
                         id, slot),
             {},
             "copy new_param_values[i] to params[param_id_base + i] before returning"});
}

bool ReactionPoint::has_default_algorithm() const {
  return find_handler("doca_pcc_dev_default_internal_algo").address != 0;
}

}  // namespace softdpa::pcc
