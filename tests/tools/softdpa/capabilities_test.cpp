// What scripts learn from the prefix.
#include <nlohmann/json.hpp>

#include "tool.h"

namespace softdpa::test {
namespace {

nlohmann::json json_from(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "run");
  const Outcome outcome = softdpa(arguments);
  EXPECT_EQ(std::pair(outcome.status, outcome.err), std::pair(0, std::string()));
  return nlohmann::json::parse(outcome.out);
}

TEST(Capabilities, EveryDocaModuleHasTheVersionThatDocaCapsGives) {
  const std::string version = softdpa({"run", "doca_caps", "--version"}).out;
  const nlohmann::json environment = json_from({"doca-env", "--json"});
  std::vector<std::string> query{"run", "pkg-config", "--modversion"};
  std::string expected;
  for (const nlohmann::json& library : environment["libraries"]) {
    const std::string name = library["pkg_config_name"];
    EXPECT_TRUE(std::filesystem::exists(library["pc_path"].get<std::string>())) << name;
    if (!name.starts_with("doca")) continue;
    query.push_back(name);
    expected += version;
  }
  EXPECT_THAT(query, testing::IsSupersetOf({"doca-rdmi", "doca-gpi", "doca-gpunetio"}));
  EXPECT_EQ(softdpa(query).out, expected);
  EXPECT_EQ(environment["version"]["doca_caps"].get<std::string>() + "\n", version);
  EXPECT_EQ(environment["version"]["consistent"], true);
}

TEST(Capabilities, DocaEnvNoticesABrokenPrefix) {
  const TempDir prefix;
  const Outcome outcome = run({.arguments = {"sh", "-ec", R"sh(
    mkdir tools lib applications
    cp -a "$1/tools/doca_caps" "$1/tools/doca-env" tools
    cp -a "$1/lib/pkgconfig" "$1"/lib/*.so* lib
    cp "$1/applications/VERSION" applications
    rm lib/pkgconfig/doca-gpi.pc
    sed -i 's/^Version:.*/Version: 2.0.0/' lib/pkgconfig/doca-rdmi.pc
    tools/doca-env --json)sh",
                                             "sh", in_prefix()},
                               .directory = prefix.path()});
  const auto environment = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(environment["version"]["consistent"], false);
  const nlohmann::json missing{
      {"pkg_config_name", "doca-gpi"}, {"installed", false}, {"pc_path", nullptr}};
  EXPECT_EQ(std::count(environment["libraries"].begin(), environment["libraries"].end(), missing),
            1);
}

TEST(Capabilities, DocaEnvDescribesEachSide) {
  const nlohmann::json host = json_from({"doca-env", "--json"});
  EXPECT_EQ(host["devices"][1], R"({"pcie_address": "0000:03:00.1", "kind": "PF", "name": "mlx5_1",
                                    "representor_of": null, "state": "active", "mtu": 4096})"_json);
  EXPECT_EQ(host["host_kind"], "host");
  EXPECT_TRUE(host["drivers"]["mlx5_core_loaded"].is_boolean() &&
              host["hugepages"]["available_2m"].is_number());
  EXPECT_THAT(host["sample_paths"].dump(), HasSubstr("samples/doca_rdmi\""));
  const nlohmann::json card = json_from({"--set", "side=dpu", "doca-env"});
  EXPECT_EQ(std::pair(card["host_kind"].dump(), card["bf_mode"].dump()),
            std::pair(std::string("\"bluefield\""), std::string("\"dpu\"")));
  EXPECT_THAT(card["devices"].dump(), HasSubstr(R"("name":"pf1hpf","pcie_address")"));
  EXPECT_EQ(softdpa({"run", "doca-env", "--yaml"}).status, 2);
}

TEST(Capabilities, OnlyPhysicalFunctionsHaveTheDpaAndGpuDatapaths) {
  EXPECT_THAT(softdpa({"run", "doca_caps", "--list-devs"}).out,
              testing::ContainsRegex(
                  "rdmi\n +dpa_datapath +supported\n +gpi\n +gpu_datapath +supported\n"));
  const nlohmann::json snapshot = json_from({"--set", "side=dpu", "doca-capability-snapshot"});
  EXPECT_THAT(snapshot["snapshot_at"].get<std::string>(),
              testing::MatchesRegex("[-0-9]{10}T[:0-9]{8}Z"));
  const nlohmann::json& pf = snapshot["devices"][0]["library_capabilities"];
  const nlohmann::json& sf = snapshot["devices"][2]["library_capabilities"];
  EXPECT_EQ(pf["doca-rdmi"].dump() + pf["doca-gpi"].dump(), R"(["dpa_datapath"]["gpu_datapath"])");
  EXPECT_EQ(sf["doca-rdmi"].dump() + sf["doca-gpi"].dump(), "[][]");
  EXPECT_THAT(sf["doca-rdma"].dump(), HasSubstr("task_write"));
}

TEST(Capabilities, TheVersionMatrixNamesWhatIsInstalled) {
  std::string headers;
  for (const auto& entry : std::filesystem::directory_iterator(in_prefix("include"))) {
    if (entry.is_regular_file()) headers += read_file(entry);
  }
  const auto matrix = nlohmann::json::parse(read_file(in_prefix("share/version-matrix.json")));
  EXPECT_EQ(matrix["schema_version"], "1.0.0");
  EXPECT_GT(matrix["entries"].size(), 20);
  for (const nlohmann::json& entry : matrix["entries"]) {
    const std::string module = entry["library"];
    EXPECT_TRUE(exists(in_prefix("lib/pkgconfig/" + module + ".pc"))) << module;
    EXPECT_NE(headers.find(entry["source_quote"].get<std::string>() + "("), std::string::npos)
        << entry;
    EXPECT_LE(entry["min_doca_version"].get<std::string>(), read_file(in_prefix("VERSION")));
  }
}

}  // namespace
}  // namespace softdpa::test
