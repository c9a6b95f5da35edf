#include "fabric/scenario.h"

#include "simulator.h"
#include "support/environment.h"

namespace softdpa::test {
namespace {

class Scenarios : public Simulator {
 protected:
  fabric::Scenario parse(const std::string& text) const {
    write("s.yaml", text);
    return fabric::read_scenario(fabric::Value::from_yaml_file(folder / "s.yaml"));
  }
  std::string mistake(const std::string& text) const {
    return failure_of([&] { parse(text); });
  }
  std::string hpcc_mistake(std::string_view topology, std::string_view flows) const {
    write("t.txt", topology);
    write("f.txt", flows);
    return mistake(
        "version: 1\ntopology: {kind: hpcc, file: t.txt}\ntraffic: {kind: hpcc, file: f.txt}");
  }
};

TEST_F(Scenarios, AMistakeNamesItsLineAndCause) {
  const std::string start = "version: 1\ntraffic: [{kind: incast}]\n";
  const std::pair<std::string, const char*> cases[] = {
      {"", "s.yaml: it is empty"},
      {"traffic: []", "s.yaml:1: a scenario is a map that begins with `version: 1`"},
      {"\nversion: 2\nnew: 1", "s.yaml:2: version: this softdpa reads scenarios up to version 1"},
      {"version: 1", "the key traffic is missing"},
      {start + "duraton: 1ms",
       "s.yaml:3: duraton: there is no such key here; did you mean 'duration'?"},
      {start + "duration: 10", "s.yaml:3: duration: expected a time with its unit"},
      {start + "duration:\nseed: 1", "s.yaml:3: duration: expected a single value, not nothing"},
      {start + "seed: 1\nseed: 2", "s.yaml:4: seed: it was already given at"},
      {start + "warmup: 1s", "s.yaml:3: warmup: it leaves nothing"},
      {start + "topology:\n  link: 100", "s.yaml:4: link: expected a rate"},
      {start + "topology:\n  link: 12GB/s", "s.yaml:4: link: expected a rate"},
      {start + "topology:\n  kind: fat-tree\n  k: 5",
       "s.yaml:5: k: a fat-tree's switches have an even"},
      {start + "topology: fat-tree", "s.yaml:3: topology: expected lines of the form KEY: VALUE"},
      {start + "topology: {kind: custom, switches: [s], links: [[a, s], [b, t]]}", "no path leads"},
      {start + "nic:\n  mtu: 1500", "s.yaml:4: mtu: RoCE's MTUs are"},
      {start + "switch:\n  ecn_min: 2K\n  ecn_max: 1K", "s.yaml:5: ecn_max: it is below ecn_min"},
      {start + "switch:\n  buffer: 1,5MB", "s.yaml:4: buffer: expected a size"},
      {start + "switch: {pfc: on\nseed: 1", "this is not YAML"},
      {start + "params: &loop [*loop]", "too deeply nested"},
      {start + "---\nseed: 2", "s.yaml:4: a second document"},
      {"version: 1\ntraffic:\n- kind: flow\n  from: 0\n  to: 8",
       "s.yaml:5: to: there is no host '8'"},
      {"version: 1\ntraffic:\n- kind: incast\n- {kind: flow, from: 1, to: 1}",
       "s.yaml:4: traffic: host 1 would send to itself"},
      {"version: 1\ntraffic:\n- {kind: poisson, load: 1}",
       "s.yaml:3: traffic: arrivals need an end"},
      {"version: 1\ntraffic:\n  kind: poisson\n  size:\n  - [9, 50]\n  - [8, 100]",
       "s.yaml:6: size: sizes and"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(mistake(text), HasSubstr(message)) << text;
}

TEST_F(Scenarios, AreReadHoweverTheyWereSaved) {
  const std::string text =
      "version: 1\r\nduration: 1.5 ms\r\ntopology: {link: 25 Gb/s}\r\n"
      "traffic: {kind: All_To_All, size: 1.5KB}\r\n";
  std::string wide = "\xff\xfe";
  for (const char letter : text) wide += {letter, '\0'};
  for (const std::string& saved : {text, "\xef\xbb\xbf" + text, wide}) {
    const fabric::Scenario scenario = parse(saved);
    EXPECT_EQ(scenario.duration, 1500 * fabric::microsecond);
    EXPECT_EQ(scenario.topology.links[0].rate, 25 * fabric::gbps);
    EXPECT_EQ(scenario.flows.size(), 56);
    EXPECT_EQ(scenario.flows[0].bytes, 1536);
  }
}

TEST_F(Scenarios, AllSamplesAreValid) {
  for (const auto& entry : std::filesystem::directory_iterator(folder / "samples/scenarios")) {
    EXPECT_EQ(mistake(read_file(entry.path())), "");
  }
}

TEST_F(Scenarios, APermutationGivesEachHostOneSender) {
  std::set<u32> receivers;
  const auto scenario =
      parse("{version: 1, topology: {kind: fat-tree, k: 6}, traffic: {kind: permutation}}");
  for (const fabric::FlowPlan& flow : scenario.flows) receivers.insert(flow.destination);
  EXPECT_EQ(receivers.size(), 54);
}

TEST_F(Scenarios, HpccFilesRunAndWhatFollowsTheirRowsIsIgnored) {
  // Host 0 has two links.
  write("t.txt",
        "5 2 5\n3 4\n0 3 25Gbps 0.001ms 0\n0 4 25Gbps 1000ns 0.000000\n1 3 25Gbps 1us 0\n"
        "2 4 25Gbps 1us 0\n3 4 100Gbps 1us 0\n0 9 1Gbps 1us 0\n\nFirst line: counts\n");
  write("f.txt", "2\n0 1 3 100 40960 2\n2 0 3 100 5000 2.000125\n9 9 3 100 1 2\n");
  const Json flows = sim("dcqcn --hpcc-topology t.txt --hpcc-flows f.txt")["flows"];
  ASSERT_EQ(flows.size(), 2);
  EXPECT_NEAR(flows[0]["completion_us"], (11 * 4178 + 2 * 86) * 0.32e-3 + 4, 0.02);
  EXPECT_EQ(flows[1]["start_us"], 125);
  EXPECT_EQ(flows[1]["delivered_bytes"], 5000);
}

TEST_F(Scenarios, AMistakeInAnHpccFileNamesItsLine) {
  const std::string head = "3 1 2\n2\n0 2 10Gbps 1us 0\n";
  const std::string topology = head + "1 2 10Gbps 1us 0\n";
  EXPECT_THAT(hpcc_mistake(head, ""), HasSubstr("t.txt:3: the file ends before link 2 of 2"));
  EXPECT_THAT(hpcc_mistake(head + "\n1 3 10Gbps 1us 0", ""),
              HasSubstr("t.txt:5: node: expected a whole number from 0 to 2, not '3'"));
  EXPECT_THAT(hpcc_mistake(topology, "1\n0 1 3 100 5"), HasSubstr("f.txt:2: expected 6 fields"));
  EXPECT_THAT(hpcc_mistake(topology, "1\n0 2 3 100 5 2"),
              HasSubstr("f.txt:2: destination: there is no host '2'"));
  EXPECT_THAT(hpcc_mistake(topology, "1\n\n0 0 3 100 5 2"),
              HasSubstr("f.txt:3: host 0 would send"));
}

TEST_F(Scenarios, AnotherTopologyKeepsTheRateBetweenSwitches) {
  write("s.yaml", R"(version: 1
topology: {kind: dumbbell, fabric_link: 10G}
traffic: {kind: flow, from: 0, to: 3}
duration: 300us
)");
  EXPECT_LT(sim("none -s s.yaml --topology dumbbell:2")["total_goodput_gbps"], 10);
  EXPECT_GT(sim("none -s s.yaml --topology star:4")["total_goodput_gbps"], 90);
}

TEST_F(Scenarios, AMistakeOnTheCommandLineNamesItsOption) {
  EXPECT_THAT(refusal("sim dcqcn --link fast"), HasSubstr("--link: link: expected a rate"));
  EXPECT_THAT(refusal("sim dcqcn --incast 0"),
              HasSubstr("--incast: senders: expected a whole number"));
  EXPECT_THAT(refusal("sim dcqcn --set nic.mut=1"),
              HasSubstr("--set nic.mut=1: mut: there is no such"));
  EXPECT_THAT(refusal("sim dcqnc"), HasSubstr("did you mean 'dcqcn'?"));
  EXPECT_THAT(refusal("sim dcqcn --param MIN_RAT=1"), HasSubstr("did you mean 'MIN_RATE'?"));
  EXPECT_THAT(refusal("sim dcqcn --param G=0"), HasSubstr("from 1 to 65536"));
  EXPECT_THAT(refusal("sim dcqcn --set nic.slot=3"), HasSubstr("has not enabled this slot"));
  EXPECT_THAT(refusal("sim dcqcn --html no/such.html"), HasSubstr("cannot write no/such.html"));
  EXPECT_THAT(refusal("sim subject.a --csv ./subject.a"), HasSubstr("would be overwritten"));
  EXPECT_THAT(refusal("sweep dcqcn --grid link=100G,slow"),
              HasSubstr("--grid link: link: expected"));
}

}  // namespace
}  // namespace softdpa::test
