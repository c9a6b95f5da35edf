// Usage: ns3_peer TOPOLOGY FLOWS MEGABITS_A_SECOND SECONDS
//
// Constant-rate UDP in ns-3, on the HPCC files that the simulator reads. Prints its packet-hops a
// second. It is given every advantage: no queue disciplines, no tracing, its fastest routing, and
// only Simulator::Run on the clock.
#include <ns3/applications-module.h>
#include <ns3/core-module.h>
#include <ns3/internet-module.h>
#include <ns3/nix-vector-helper.h>
#include <ns3/point-to-point-module.h>
#include <ns3/traffic-control-helper.h>

#include <chrono>
#include <fstream>
#include <iostream>

namespace {

using namespace ns3;

NetDeviceContainer build_network(std::istream& file, NodeContainer& nodes) {
  uint32_t node_count = 0;
  uint32_t switches = 0;
  uint32_t links = 0;
  file >> node_count >> switches >> links;
  for (uint32_t id = 0; switches > 0; --switches) file >> id;
  nodes.Create(node_count);
  InternetStackHelper stack;
  stack.SetIpv6StackInstall(false);
  stack.SetRoutingHelper(Ipv4NixVectorHelper());
  stack.Install(nodes);

  NetDeviceContainer devices;
  Ipv4AddressHelper addresses("10.0.0.0", "255.255.255.252");
  for (; links > 0; --links) {
    uint32_t a = 0;
    uint32_t b = 0;
    std::string rate;
    std::string delay;
    double loss = 0;
    file >> a >> b >> rate >> delay >> loss;
    PointToPointHelper cable;
    cable.SetDeviceAttribute("DataRate", StringValue(rate));
    cable.SetChannelAttribute("Delay", StringValue(delay));
    const NetDeviceContainer ends = cable.Install(nodes.Get(a), nodes.Get(b));
    addresses.Assign(ends);
    addresses.NewNetwork();
    TrafficControlHelper().Uninstall(ends);
    devices.Add(ends);
  }
  return devices;
}

void add_flows(std::istream& file, const NodeContainer& nodes, const DataRate& rate) {
  uint32_t count = 0;
  file >> count;
  for (uint16_t port = 1000; count > 0; --count, ++port) {
    uint32_t from = 0;
    uint32_t to = 0;
    std::string rest;
    std::getline(file >> from >> to, rest);
    const InetSocketAddress goal(nodes.Get(to)->GetObject<Ipv4>()->GetAddress(1, 0).GetLocal(),
                                 port);
    PacketSinkHelper("ns3::UdpSocketFactory", goal).Install(nodes.Get(to));
    OnOffHelper sender("ns3::UdpSocketFactory", goal);
    sender.SetConstantRate(rate, 1024);
    sender.Install(nodes.Get(from));
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  std::ifstream topology(argv[1]);
  std::ifstream flows(argv[2]);
  NodeContainer nodes;
  const NetDeviceContainer devices = build_network(topology, nodes);
  add_flows(flows, nodes, DataRate(std::string(argv[3]) + "Mbps"));

  Simulator::Stop(Seconds(std::atof(argv[4])));
  const auto began = std::chrono::steady_clock::now();
  Simulator::Run();
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
  double hops = 0;
  for (uint32_t i = 0; i < devices.GetN(); ++i) {
    hops +=
        DynamicCast<PointToPointNetDevice>(devices.Get(i))->GetQueue()->GetTotalReceivedPackets();
  }
  std::cout << static_cast<uint64_t>(hops / spent.count()) << '\n';
  Simulator::Destroy();
}
