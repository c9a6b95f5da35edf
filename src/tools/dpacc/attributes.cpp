// dpa-app-attributes2blob, and the reader of what it writes.
#include "attributes.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "isa/container.h"
#include "option_parser.h"
#include "outputs.h"

namespace softdpa::dpacc {
namespace {

constexpr isa::StoredFormat attributes_format{"\x89SDPAATT", 1, "attributes blob"};

constexpr std::array<std::string_view, 4> known_features = {
    "Congestion_Control_Flow_Context_Access", "Device_Emulation", "Generating_Empty_CQE",
    "Programmable_Congestion_Control"};

std::string place_in(const std::string& file, const YAML::Mark& mark) {
  return mark.is_null() ? file : fmt::format("{}:{}", file, mark.line + 1);
}

std::vector<YAML::Node> load_documents(const std::string& file) {
  std::string text = read_file(file, 16 * MiB);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  try {
    return YAML::LoadAll(text);
  } catch (const YAML::Exception& error) {
    // The usual causes cannot be seen in an editor.
    const bool odd_spaces =
        text.find('\t') != std::string::npos || text.find("\xc2\xa0") != std::string::npos;
    fail(Status::invalid_value, "{}: not YAML: {}{}", place_in(file, error.mark),
         printable(error.msg),
         odd_spaces ? "; replace the file's tabs or no-break spaces with spaces" : "");
  }
}

YAML::Node feature_list(const std::string& file) {
  std::vector<YAML::Node> documents = load_documents(file);
  std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
  if (documents.size() != 1 || !documents[0].IsMap() || documents[0].size() == 0) {
    fail(Status::invalid_value, "{}: expected one YAML document, with the key 'Feature_list:'",
         file);
  }
  const YAML::Node& top = documents[0];
  bool seen = false;
  for (const auto& entry : top) {
    if (entry.first.Scalar() == "Feature_list" && !std::exchange(seen, true)) continue;
    fail(Status::invalid_value,
         "{}: unexpected key '{}'; expected one 'Feature_list:', with the features indented "
         "below it",
         place_in(file, entry.first.Mark()), printable(entry.first.Scalar()));
  }
  return top["Feature_list"];
}

Words enabled_features(const std::string& file) {
  const YAML::Node list = feature_list(file);
  if (!list.IsNull() && !list.IsMap()) {
    fail(Status::invalid_value, "{}: Feature_list must be empty or have lines like '{}: true'",
         place_in(file, list.Mark()), known_features[2]);
  }
  Words enabled;
  std::set<std::string> seen;
  for (const auto& entry : list) {
    const std::string name = printable(entry.first.Scalar());
    const std::string place = place_in(file, entry.first.Mark());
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
