// Address handles, for datagrams.
#include <algorithm>

#include "objects.h"

using namespace softdpa;
using namespace softdpa::verbs;

Ah::Ah(Pd& in, const ibv_ah_attr& address)
    : ibv_ah{in.context, &in}, Resource(in.owner(), "address handle") {
  check_port(address.port_num);
  const roce::Route route = runtime::route_of(in.owner().function(), address);
  vector = nic::make_address_vector(route, runtime::address_of(route).grh.sgid_index, 0, 0);
  use(in);
}

ibv_ah* ibv_create_ah(ibv_pd* pd, ibv_ah_attr* address) {
  return verbs_pointer([&] { return new Ah(verbs_object<Pd>(pd), required(address)); });
}

int ibv_destroy_ah(ibv_ah* ah) {
  return verbs_errno([&] { verbs_object<Ah>(ah).destroy(); });
}

int ibv_init_ah_from_wc(ibv_context* context, u8 port, ibv_wc* completion, ibv_grh* grh,
                        ibv_ah_attr* address) {
  return verbs_sign([&] {
    context_of(context);
    check_port(port);
    std::optional<roce::Route> route;
    if ((required(completion).wc_flags & IBV_WC_GRH) != 0) {
      roce::Grh bytes;
      std::copy_n(&required(reinterpret_cast<const u8*>(grh)), bytes.size(), bytes.begin());
      route = roce::parse_grh(bytes);
    }
    if (!route)
      fail(Status::invalid_value,
           "that is not a datagram's completion with the first 40 bytes of its buffer");
    std::swap(route->source, route->destination);
    route->hop_limit = 0xff;
    required(address) = runtime::address_of(*route);
  });
}

ibv_ah* ibv_create_ah_from_wc(ibv_pd* pd, ibv_wc* completion, ibv_grh* grh, u8 port) {
  ibv_ah_attr address{};
  const bool known = ibv_init_ah_from_wc(pd != nullptr ? pd->context : nullptr, port, completion,
                                         grh, &address) == 0;
  return known ? ibv_create_ah(pd, &address) : nullptr;
}

int ibv_resolve_eth_l2_from_gid(ibv_context* context, ibv_ah_attr* address,
                                u8 mac[ETHERNET_LL_SIZE], u16* vlan) {
  return verbs_errno([&] {
    const std::optional<card::Ipv4> host = card::ipv4_of(
        runtime::route_of(context_of(context).function(), required(address)).destination);
    if (!host) fail(Status::not_found, "no port has that GID");
    std::ranges::copy(card::mac_of(*host), &required(mac));
    if (vlan != nullptr) *vlan = 0xffff;  // None.
  });
}
