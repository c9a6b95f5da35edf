#include "ether/port.h"

#include <algorithm>

namespace softdpa::ether {

const std::shared_ptr<Table>& Port::table(const card::Function& function, Stage stage) {
  auto tables = std::ranges::find(functions_, &function, &Tables::function);
  if (tables == functions_.end()) {
    tables = functions_.insert(tables, {&function});
    std::ranges::generate(tables->stages, [] { return std::make_shared<Table>(); });
  }
  return tables->stages[static_cast<u8>(stage)];
}

bool Port::is_listening() const {
  return std::ranges::any_of(functions_, [](const Tables& tables) {
    return !tables[Stage::receive].empty() || !tables[Stage::sniff].empty();
  });
}

bool Port::refuses(u64 length) {
  if (length >= link_header_size && length <= mtu_ + link_header_size + 2 * vlan_size) return false;
  drop(length < link_header_size ? Drop::too_short : Drop::too_long);
  return true;
}

/// Tags do not count against the MTU.
bool Port::is_too_long(Frame frame) {
  if (refuses(frame.size())) return true;
  if (frame.size() <= mtu_ + link_header_size) return false;
  if (frame.size() <= mtu_ + parse_headers(frame).network) return false;
  drop(Drop::too_long);
  return true;
}

[[gnu::flatten]] bool Port::receive(Frame frame, Patience patience) {
  if (is_too_long(frame)) return true;
  const Headers headers = parse_headers(frame);
  sniffing_.start(frame, headers);
  receiving_.start(frame, headers);
  for (const Tables& tables : functions_) {
    if (!tables[Stage::sniff].empty()) sniffing_.run(tables[Stage::sniff]);
    if (!receiving_.is_taken()) receiving_.run(tables[Stage::receive]);
  }
  const bool is_wanted =
      sniffing_.is_taken() || (receiving_.is_taken() && !receiving_.is_dropped());
  if (!is_wanted && patience.for_rule) return false;
  if (!is_wanted && !receiving_.is_dropped()) drop(Drop::no_rule);
  if (patience.for_buffer && starved_queue() != nullptr) return false;
  sniffing_.commit();
  receiving_.commit();
  return true;
}

const nic::QpContext* Port::starved_queue() {
  const nic::QpContext* const queue = receiving_.starved_queue();
  return queue != nullptr ? queue : sniffing_.starved_queue();
}

Frame Port::send(const card::Function& function, Frame frame) {
  if (is_too_long(frame)) return {};
  const auto tables = std::ranges::find(functions_, &function, &Tables::function);
  if (tables == functions_.end() ||
      ((*tables)[Stage::send].empty() && (*tables)[Stage::eswitch].empty() &&
       (*tables)[Stage::sniff].empty())) {
    return frame;
  }
  const Headers headers = parse_headers(frame);
  sending_.start(frame, headers);
  sending_.run((*tables)[Stage::send]);
  sending_.run((*tables)[Stage::eswitch]);
  sending_.commit();
  if (sending_.is_dropped()) return {};
  sniffing_.start(sending_.frame(), sending_.headers());
  sniffing_.run((*tables)[Stage::sniff]);
  sniffing_.commit();
  return sending_.frame();
}

}  // namespace softdpa::ether
