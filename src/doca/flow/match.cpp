#include "doca/flow/match.h"

#include <algorithm>

#include "base/status.h"

namespace softdpa::doca {
namespace {

using ether::Fields;

/// Builds one rule. Its functions take members of the pattern's own match.
class RuleMaker {
 public:
  RuleMaker(const FlowPattern& pattern, const doca_flow_match& entry)
      : pattern_(pattern), entry_(entry) {}

  ether::RuleSpec make(u8 protocol_of_ports) {
    const doca_flow_header_format& outer = pattern_.match.outer;
    add_link(outer);
    if (outer.l3_type == DOCA_FLOW_L3_TYPE_IP4)
      add_ip(outer.ip4, Fields::ipv4, outer.ip4.dscp_ecn, outer.ip4.ttl);
    if (outer.l3_type == DOCA_FLOW_L3_TYPE_IP6)
      add_ip(outer.ip6, Fields::ipv6, outer.ip6.traffic_class, outer.ip6.hop_limit);
    if (protocol_of_ports != 0) add_transport(outer, protocol_of_ports);
    add_parser_results(pattern_.match.parser_meta);
    return rule_;
  }

 private:
  template <class T>
  using Bytes = std::array<u8, sizeof(T)>;

  /// The mask and the value that a member comes to.
  template <class T>
  std::pair<Bytes<T>, Bytes<T>> resolve(const T& member) const {
    const size_t offset =
        reinterpret_cast<const u8*>(&member) - reinterpret_cast<const u8*>(&pattern_.match);
    const auto bytes_in = [&](const doca_flow_match& match) {
      Bytes<T> bytes;
      std::memcpy(bytes.data(), reinterpret_cast<const u8*>(&match) + offset, bytes.size());
      return bytes;
    };
    Bytes<T> ones;
    ones.fill(0xff);
    const Bytes<T> own = bytes_in(pattern_.match);
    const Bytes<T> implied = own == Bytes<T>{} ? own : ones;
    return {pattern_.mask ? bytes_in(*pattern_.mask) : implied,
            own == ones ? bytes_in(entry_) : own};
  }

  /// Returns whether it is matched. A shorter member goes at the end of the field.
  template <class T, class Field>
  bool add(const T& member, Field Fields::* field) {
    const auto [mask, value] = resolve(member);
    if (mask == Bytes<T>{}) return false;
    constexpr size_t start = sizeof(Field) - sizeof(T);
    std::ranges::copy(mask, reinterpret_cast<u8*>(&(rule_.mask.*field)) + start);
    std::ranges::copy(value, reinterpret_cast<u8*>(&(rule_.value.*field)) + start);
    return true;
  }

  template <class T>
  std::optional<T> number(const T& member) const {
    const auto [mask, value] = resolve(member);
    if (mask == Bytes<T>{}) return std::nullopt;
    return std::bit_cast<T>(value) & std::bit_cast<T>(mask);
  }

  void add_link(const doca_flow_header_format& outer) {
    add(outer.eth.src_mac, &Fields::source_mac);
    add(outer.eth.dst_mac, &Fields::destination_mac);
    add(outer.eth.type, &Fields::type);
    if (number(outer.eth_vlan[1].tci))
      fail(Status::not_supported, "only the first VLAN tag can be matched");
    if ((outer.l2_valid_headers & DOCA_FLOW_L2_VALID_HEADER_VLAN_0) != 0 &&
        add(outer.eth_vlan[0].tci, &Fields::vlan)) {
      rule_.require_flags(Fields::customer_vlan, Fields::customer_vlan);
    }
  }

  template <class Header>
  void add_ip(const Header& ip, u16 version, const u8& traffic_class, const u8& hop_limit) {
    bool any = add(ip.src_ip, &Fields::source_ip);
    any |= add(ip.dst_ip, &Fields::destination_ip);
    any |= add(ip.next_proto, &Fields::protocol);
    any |= add(traffic_class, &Fields::traffic_class);
    any |= add(hop_limit, &Fields::hop_limit);
    if (any) rule_.require_flags(Fields::ip_version, version);
  }

  void add_transport(const doca_flow_header_format& outer, u8 protocol) {
    const bool tcp = protocol == ether::tcp_protocol;
    bool any = add(outer.transport.src_port, tcp ? &Fields::tcp_source : &Fields::udp_source);
    any |= add(outer.transport.dst_port, tcp ? &Fields::tcp_destination : &Fields::udp_destination);
    if (outer.l4_type_ext == DOCA_FLOW_L4_TYPE_EXT_TCP) {
      const auto [mask, value] = resolve(outer.tcp.flags);
      rule_.require_flags(mask[0], value[0] & mask[0]);
      any |= mask[0] != 0;
    }
    if (any) rule_.require_protocol(protocol);
  }

  void add_parser_results(const doca_flow_parser_meta& meta) {
    constexpr u16 versions[] = {0, Fields::ipv4, Fields::ipv6};
    constexpr u8 icmp6 = 58;
    constexpr u8 protocols[] = {0, ether::tcp_protocol, ether::udp_protocol, 1, 50};
    const std::optional<u32> network = number(meta.outer_l3_type);
    const u32 transport = number(meta.outer_l4_type).value_or(DOCA_FLOW_L4_META_NONE);
    if (network >= std::size(versions) || transport >= std::size(protocols))
      fail(Status::invalid_value, "parser_meta has a type that is unknown");
    if (network) rule_.require_flags(Fields::ip_version, versions[*network]);
    const bool is_icmp6 = transport == DOCA_FLOW_L4_META_ICMP && network == DOCA_FLOW_L3_META_IPV6;
    if (transport != DOCA_FLOW_L4_META_NONE)
      rule_.require_protocol(is_icmp6 ? icmp6 : protocols[transport]);
    if (const auto fragmented = number(meta.outer_ip_fragmented))
      rule_.require_flags(Fields::fragment, *fragmented != 0 ? Fields::fragment : 0);
    add_check(meta.outer_l3_ok, Fields::ip_ok);
    add_check(meta.outer_ip4_checksum_ok, Fields::ip_checksum_ok);
    add_check(meta.outer_l4_ok, Fields::transport_ok);
    add_check(meta.outer_l4_checksum_ok, Fields::transport_checksum_ok);
  }

  void add_check(const u8& member, u8 bit) {
    const std::optional<u8> wanted = number(member);
    if (wanted) rule_.mask.checks |= bit;
    if (wanted > 0) rule_.value.checks |= bit;
  }

  const FlowPattern& pattern_;
  const doca_flow_match& entry_;
  ether::RuleSpec rule_;
};

}  // namespace

std::vector<ether::RuleSpec> rules_for(const FlowPattern& pattern, const doca_flow_match& entry) {
  const auto make = [&](u8 protocol) { return RuleMaker(pattern, entry).make(protocol); };
  switch (pattern.match.outer.l4_type_ext) {
    case DOCA_FLOW_L4_TYPE_EXT_NONE:
      return {make(0)};
    case DOCA_FLOW_L4_TYPE_EXT_TCP:
      return {make(ether::tcp_protocol)};
    case DOCA_FLOW_L4_TYPE_EXT_UDP:
      return {make(ether::udp_protocol)};
    case DOCA_FLOW_L4_TYPE_EXT_TRANSPORT:
      return {make(ether::tcp_protocol), make(ether::udp_protocol)};
  }
  fail(Status::invalid_value, "l4_type_ext is unknown");
}

}  // namespace softdpa::doca
