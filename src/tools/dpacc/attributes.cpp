// dpa-app-attributes2blob, and the reader of what it writes.
#include "attributes.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "base/user_text.h"
#include "base/user_yaml.h"
#include "isa/container.h"
#include "option_parser.h"
#include "outputs.h"

namespace softdpa::dpacc {
namespace {

constexpr isa::StoredFormat attributes_format{"\x89SDPAATT", 1, "attributes blob"};

constexpr std::array<std::string_view, 4> known_features = {
    "Congestion_Control_Flow_Context_Access", "Device_Emulation", "Generating_Empty_CQE",
    "Programmable_Congestion_Control"};

YAML::Node feature_list(const std::string& text, const YamlSource& file) {
  const YAML::Node top = parse_user_yaml(text, file);
  if (!top.IsMap() || top.size() == 0)
    fail(Status::invalid_value, "{}: expected YAML with the key 'Feature_list:'", file.name);
  bool seen = false;
  for (const auto& entry : top) {
    if (entry.first.Scalar() == "Feature_list" && !std::exchange(seen, true)) continue;
    fail(Status::invalid_value,
         "{}: unexpected key '{}'; expected one 'Feature_list:', with the features indented "
         "below it",
         file.place(entry.first.Mark()), printable(entry.first.Scalar()));
  }
  return top["Feature_list"];
}

Words enabled_features(const std::string& path) {
  const YamlSource file{printable(path)};
  const YAML::Node list = feature_list(read_text(path), file);
  if (!list.IsNull() && !list.IsMap()) {
    fail(Status::invalid_value, "{}: Feature_list must be empty or have lines like '{}: true'",
         file.place(list.Mark()), known_features[2]);
  }
  Words enabled;
  std::set<std::string> seen;
  for (const auto& entry : list) {
    const std::string name = printable(entry.first.Scalar());
    const std::string place = file.place(entry.first.Mark());
    bool on = false;
    if (!YAML::convert<bool>::decode(entry.second, on)) {
      fail(Status::invalid_value, "{}: '{}' must be true or false", place, name);
    }
    if (!seen.insert(name).second) fail(Status::invalid_value, "{}: '{}' is repeated", place, name);
    if (std::ranges::count(known_features, name) == 0) {
      fmt::print(stderr, "{}: warning: unknown feature '{}'{}\n", place, name,
                 suggestion(name, known_features));
    }
    if (on) enabled.push_back(name);
  }
  std::ranges::sort(enabled);
  return enabled;
}

}  // namespace

Words read_attributes(const std::filesystem::path& blob) {
  const std::string bytes = read_file(blob, 16 * MiB);
  try {
    return isa::ContainerReader(attributes_format, bytes).texts();
  } catch (const Error& error) {
    fail(error.status(), "{}: {} (dpa-app-attributes2blob makes one)", blob.string(), error.what());
  }
}

void run_attributes2blob(const Words& arguments) {
  constexpr std::string_view usage = "dpa-app-attributes2blob IN.yaml OUT.blob";
  bool help = false;
  const Option options[] = {{"h help", "", "Prints this", [&](auto&) { help = true; }}};
  const Words files = parse_words(arguments, options);
  if (help) {
    return fmt::print("Encodes an app's attributes for dpacc --dpa-proc-attr.\n\nUsage: {}\n",
                      usage);
  }
  if (files.size() != 2) fail(Status::invalid_value, "usage: {}", usage);

  clear_output(files[1], {files[0]});
  isa::ContainerWriter out;
  out.texts(enabled_features(files[0]));
  write_output(files[1], out.seal(attributes_format));
}

}  // namespace softdpa::dpacc
