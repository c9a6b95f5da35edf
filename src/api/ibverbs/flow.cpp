// ibv_create_flow: a list of specifications becomes one steering rule.
#include <cstring>

#include "ether/ethernet.h"
#include "objects.h"

namespace softdpa::verbs {
namespace {

using ether::Fields;
using ether::RuleSpec;

/// After every priority that a flow or a matcher can have.
constexpr u32 multicast_default_priority = 1 << 16;

/// Copies a field that the specification has in network order already.
template <class To, class From>
void put(To& to, const From& from) {
  static_assert(sizeof from <= sizeof to);
  std::memcpy(reinterpret_cast<u8*>(&to) + sizeof to - sizeof from, &from, sizeof from);
}

void set_filter(Fields& fields, const ibv_flow_eth_filter& filter) {
  put(fields.destination_mac, filter.dst_mac);
  put(fields.source_mac, filter.src_mac);
  put(fields.type, filter.ether_type);
  put(fields.vlan, filter.vlan_tag);
}

void set_filter(Fields& fields, const ibv_flow_ipv4_filter& filter) {
  put(fields.source_ip, filter.src_ip);
  put(fields.destination_ip, filter.dst_ip);
}

void set_filter(Fields& fields, const ibv_flow_ipv4_ext_filter& filter) {
  set_filter(fields, ibv_flow_ipv4_filter{filter.src_ip, filter.dst_ip});
  fields.protocol = filter.proto;
  fields.traffic_class = filter.tos;
  fields.hop_limit = filter.ttl;
}

void set_filter(Fields& fields, const ibv_flow_ipv6_filter& filter) {
  put(fields.source_ip, filter.src_ip);
  put(fields.destination_ip, filter.dst_ip);
  fields.protocol = filter.next_hdr;
  fields.traffic_class = filter.traffic_class;
  fields.hop_limit = filter.hop_limit;
}

/// Programs pack them, so they may be misaligned.
template <class Spec>
Spec read_spec(std::span<const u8> bytes) {
  Spec spec;
  if (bytes.size() < sizeof spec)
    fail(Status::invalid_value, "a specification's size is {}, not {}", bytes.size(), sizeof spec);
  std::memcpy(&spec, bytes.data(), sizeof spec);
  return spec;
}

template <class Spec>
Spec add_filter(RuleSpec& rule, std::span<const u8> bytes, u16 ip_version = 0) {
  const auto spec = read_spec<Spec>(bytes);
  set_filter(rule.value, spec.val);
  set_filter(rule.mask, spec.mask);
  if (ip_version != 0) rule.require_flags(Fields::ip_version, ip_version);
  return spec;
}

void add_ports(RuleSpec& rule, std::span<const u8> bytes, u8 protocol) {
  const auto spec = read_spec<ibv_flow_spec_tcp_udp>(bytes);
  rule.require_protocol(protocol);
  rule.value.set_ports(protocol, swap_big_endian(spec.val.src_port),
                       swap_big_endian(spec.val.dst_port));
  rule.mask.set_ports(protocol, swap_big_endian(spec.mask.src_port),
                      swap_big_endian(spec.mask.dst_port));
}

void add_spec(RuleSpec& rule, u32 type, std::span<const u8> bytes) {
  switch (type) {
    case IBV_FLOW_SPEC_ETH:
      if (add_filter<ibv_flow_spec_eth>(rule, bytes).mask.vlan_tag != 0)
        rule.require_flags(Fields::customer_vlan, Fields::customer_vlan);
      return;
    case IBV_FLOW_SPEC_IPV4:
      add_filter<ibv_flow_spec_ipv4>(rule, bytes, Fields::ipv4);
      return;
    case IBV_FLOW_SPEC_IPV4_EXT:
      return check_bits(add_filter<ibv_flow_spec_ipv4_ext>(rule, bytes, Fields::ipv4).mask.flags, 0,
                        "the IPv4 flags' mask");
    case IBV_FLOW_SPEC_IPV6:
      return check_bits(add_filter<ibv_flow_spec_ipv6>(rule, bytes, Fields::ipv6).mask.flow_label,
                        0, "the flow label's mask");
    case IBV_FLOW_SPEC_TCP:
      return add_ports(rule, bytes, ether::tcp_protocol);
    case IBV_FLOW_SPEC_UDP:
      return add_ports(rule, bytes, ether::udp_protocol);
    case IBV_FLOW_SPEC_ACTION_DROP:
      rule.actions.drop = true;
      return;
    default:
      fail(Status::not_supported, "specifications of type {:#x} are not supported", type);
  }
}

RuleSpec rule_of(const Qp& qp, const ibv_flow_attr& attributes) {
  if (!qp.queue.is_raw()) fail(Status::invalid_value, "only a RAW_PACKET QP takes flows");
  check_bits(attributes.comp_mask, 0, "comp_mask");
  check_bits(attributes.flags, IBV_FLOW_ATTR_FLAGS_DONT_TRAP | IBV_FLOW_ATTR_FLAGS_EGRESS, "flag");
  check_port(attributes.port);
  if (attributes.type > IBV_FLOW_ATTR_SNIFFER)
    fail(Status::invalid_value, "{} is not a type of flow", static_cast<int>(attributes.type));
  const bool passes_on = (attributes.flags & IBV_FLOW_ATTR_FLAGS_DONT_TRAP) != 0 ||
                         attributes.type == IBV_FLOW_ATTR_SNIFFER;
  RuleSpec rule{
      .priority = attributes.priority,
      .sharing = passes_on ? RuleSpec::Sharing::with_all : RuleSpec::Sharing::with_equals};
  if ((attributes.flags & IBV_FLOW_ATTR_FLAGS_EGRESS) == 0)
    rule.actions.receivers = {std::make_shared<ether::Spread>(qp.queue.number())};
  if (attributes.type == IBV_FLOW_ATTR_ALL_DEFAULT) rule.priority = multicast_default_priority + 1;
  if (attributes.type == IBV_FLOW_ATTR_MC_DEFAULT) {
    rule.priority = multicast_default_priority;
    rule.mask.destination_mac[0] = rule.value.destination_mac[0] = 1;
  }
  const auto* next = reinterpret_cast<const u8*>(&attributes + 1);
  for (u32 count = 0; attributes.type == IBV_FLOW_ATTR_NORMAL && count < attributes.num_of_specs;
       ++count) {
    struct Header {
      u32 type;
      u16 size;
    };
    const auto [type, size] = read_spec<Header>({next, sizeof(Header)});
    add_spec(rule, type, {next, size});
    next += size;
  }
  return rule;
}

ether::Stage stage_of(const ibv_flow_attr& attributes) {
  if ((attributes.flags & IBV_FLOW_ATTR_FLAGS_EGRESS) != 0) return ether::Stage::send;
  return attributes.type == IBV_FLOW_ATTR_SNIFFER ? ether::Stage::sniff : ether::Stage::receive;
}

struct Flow : ibv_flow, Handle<Flow>, Resource {
  Flow(Qp& qp, const ibv_flow_attr& attributes)
      : ibv_flow{.context = qp.qp_base.context},
        Resource(qp.owner(), "flow"),
        rule(owner().nic(), owner().function(), stage_of(attributes), rule_of(qp, attributes)) {
    use(qp);
  }

  ether::FlowRule rule;
};

ibv_flow* create_flow(ibv_qp* qp, ibv_flow_attr* attributes) {
  return verbs_pointer([&]() -> ibv_flow* { return new Flow(qp_of(qp), required(attributes)); });
}

int destroy_flow(ibv_flow* flow) {
  return verbs_errno([&] { verbs_object<Flow>(flow).destroy(); });
}

}  // namespace

void add_flow_operations(verbs_context& table) {
  table.ibv_create_flow = create_flow;
  table.ibv_destroy_flow = destroy_flow;
}

}  // namespace softdpa::verbs
