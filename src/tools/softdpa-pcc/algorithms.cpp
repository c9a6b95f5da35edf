#include "algorithms.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/subprocess.h"
#include "base/text.h"

namespace softdpa::pcc_tool {
namespace {

namespace fs = std::filesystem;
using fabric::Algorithm;

constexpr std::string_view built_ins[] = {"dcqcn", "rtt", "timely", "hpcc", "none"};
constexpr std::string_view reaction_entry = "doca_pcc_dev_user_algo";
constexpr std::string_view notification_entry = "doca_pcc_dev_np_user_packet_handler";

bool is_source(const fs::path& path) {
  const fs::path extension = path.extension();
  return extension == ".c" || extension == ".s" || extension == ".S" || extension == ".o";
}

bool defines(const isa::Image& image, std::string_view entry) {
  return !image.elfs.empty() && isa::DeviceElf(image.elfs[0]).find_symbol(entry) != nullptr;
}

Words sources_in(const fs::path& folder) {
  Words sources;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".c") sources.push_back(entry.path());
  }
  if (sources.empty())
    fail(Status::invalid_value, "{} holds no .c file", printable(folder.string()));
  std::ranges::sort(sources);
  return sources;
}

/// Programs keep headers beside their sources, or a folder or two up, so those are searched last.
std::vector<isa::Image> compile(const Words& sources, const Words& flags) {
  const TempDir folder;
  Command command{{installed_prefix() / "tools/dpacc", "--app-name=algorithm", "-o",
                   folder / "app.a", "-device-libs=-ldoca_pcc_dev -ldoca_pcc_np_dev"}};
  Words& arguments = command.arguments;
  for (const std::string& flag : flags)
    arguments.insert(arguments.end(), {flag.substr(0, 2), flag.substr(2)});
  std::vector<fs::path> searched;
  for (int level = 0; level < 3; ++level) {
    for (const std::string& source : sources) {
      fs::path near = fs::absolute(source).lexically_normal().parent_path();
      for (int up = 0; up < level; ++up) near = near.parent_path();
      if (std::ranges::count(searched, near) == 0) searched.push_back(near);
    }
  }
  std::string search = "--devicecc-options=-O2";
  for (const fs::path& near : searched) {
    search += " -idirafter";
    for (const char letter : near.string()) {
      if (letter == ' ' || letter == ',') search += '\\';
      search += letter;
    }
  }
  arguments.push_back(search);
  for (const std::string& source : sources) {
    if (!fs::exists(source)) fail(Status::invalid_value, "there is no file {}", printable(source));
    arguments.push_back(source.starts_with('-') ? "./" + source : source);
  }
  const Outcome outcome = run(command);
  std::fputs(outcome.err.c_str(), stderr);
  if (outcome.status != 0) fail(Status::invalid_value, "{} did not build", printable(sources[0]));
  return isa::find_images(read_file(folder / "app.a"));
}

/// FILE or FILE:APP
std::vector<isa::Image> read_images(const std::string& word) {
  const size_t colon = fs::exists(word) ? std::string::npos : word.rfind(':');
  const std::string file = word.substr(0, colon);
  if (!fs::exists(file)) {
    std::string hint = suggestion(word, built_ins);
    if (hint.empty()) hint = fmt::format("; those are {}", fmt::join(built_ins, ", "));
    fail(Status::invalid_value, "{} is neither a file nor a built-in algorithm{}", printable(word),
         hint);
  }
  std::vector<isa::Image> images = isa::find_images(read_file(file));
  if (images.empty()) {
    fail(Status::invalid_value, "{} holds no app from softdpa's dpacc{}", printable(file),
         file.ends_with("ml") ? "; a scenario goes after --scenario" : "");
  }
  if (colon == std::string::npos) return images;
  const auto app = std::ranges::find(images, word.substr(colon + 1), &isa::Image::app_name);
  if (app == images.end()) {
    fail(Status::invalid_value, "{} has no app {}; dpacc-extract --list-apps names those it has",
         printable(file), printable(word.substr(colon + 1)));
  }
  return {*app};
}

/// Sources, one folder of them, or one file that holds apps.
std::vector<isa::Image> images_of(const Words& words, const Words& flags) {
  if (words.size() > 1 || is_source(words[0])) return compile(words, flags);
  return fs::is_directory(words[0]) ? compile(sources_in(words[0]), flags) : read_images(words[0]);
}

isa::Image choose(std::vector<isa::Image> images, std::string_view entry, const std::string& word) {
  std::erase_if(images, [&](const isa::Image& image) { return !defines(image, entry); });
  if (images.size() == 1) return std::move(images[0]);
  if (images.empty()) fail(Status::invalid_value, "{} does not define {}", printable(word), entry);
  Words names;
  for (const isa::Image& image : images) names.push_back(printable(image.app_name));
  fail(Status::invalid_value, "{0} holds several such apps; write {0}:APP, with one of {1}",
       printable(word), fmt::join(names, ", "));
}

std::string name_of(const std::string& word) {
  fs::path path = fs::absolute(word).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  const std::string name = path.filename();
  if (name.find(':') != std::string::npos) return name.substr(name.rfind(':') + 1);
  return fs::is_directory(path) ? name : path.stem().string();
}

Algorithm load(Words words, const Words& flags) {
  Algorithm algorithm{name_of(words[0])};
  if (words.size() == 1 && std::ranges::count(built_ins, words[0]) != 0) {
    algorithm.name = words[0];
    if (algorithm.name == "none") return algorithm;
    if (fs::exists(words[0])) {
      fmt::print(stderr, "softdpa: {0} is the built-in algorithm; ./{0} would be yours\n",
                 words[0]);
    }
    if (algorithm.name == "hpcc") algorithm.probe = pcc::ProbeFormat::ifa2;
    words[0] = installed_prefix() / "share/softdpa/algorithms" / (words[0] + ".a");
  }
  algorithm.reaction = {choose(images_of(words, flags), reaction_entry, words[0])};
  if (defines(algorithm.reaction->image, notification_entry)) {
    algorithm.notification = algorithm.reaction;
  }
  return algorithm;
}

void address_mail(std::optional<Algorithm::Program>& program, const Words& lists,
                  const char* option) {
  for (const std::string& list : lists) {
    for (const std::string_view word : split(list, ",")) {
      const fabric::Value value = fabric::Value::scalar("", std::string(word), option);
      if (!program) value.refuse("the algorithm has no such program");
      const u32 number = value.count(0, UINT32_MAX);
      for (int byte = 0; byte < 4; ++byte) program->mail.push_back(number >> 8 * byte);
    }
  }
}

/// All sources among the words are one algorithm, in the place of the first.
std::vector<Words> group(const Options& options) {
  std::vector<Words> groups;
  for (const std::string& word : options.algorithms) {
    const auto sources = std::ranges::find_if(
        groups, [&](const Words& words) { return is_source(word) && is_source(words[0]); });
    (sources != groups.end() ? *sources : groups.emplace_back()).push_back(word);
  }
  for (const std::string& list : options.rivals) {
    const auto words = split(list, ",");
    groups.emplace_back(words.begin(), words.end());
  }
  if (std::ranges::any_of(groups,
                          [](const Words& words) { return words.empty() || words[0].empty(); })) {
    fail(Status::invalid_value, "an algorithm's name is empty");
  }
  return groups;
}

}  // namespace

std::vector<Algorithm> load_algorithms(const Options& options) {
  std::vector<Algorithm> algorithms;
  std::set<std::string> names;
  for (const Words& words : group(options)) {
    Algorithm& algorithm = algorithms.emplace_back(load(words, options.compiler_flags));
    const std::string plain = algorithm.name;
    for (int copy = 2; !names.insert(algorithm.name).second; ++copy) {
      algorithm.name = fmt::format("{}-{}", plain, copy);
    }
  }
  Algorithm& first = algorithms[0];
  if (const Words& words = options.notification; !words.empty()) {
    first.notification = {
        choose(images_of(words, options.compiler_flags), notification_entry, words[0])};
  }
  address_mail(first.reaction, options.mail, "--mailbox");
  address_mail(first.notification, options.notification_mail, "--np-mailbox");
  return algorithms;
}

}  // namespace softdpa::pcc_tool
