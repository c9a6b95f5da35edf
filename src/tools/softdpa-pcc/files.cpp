#include <unistd.h>

#include <cstring>

#include "base/file.h"
#include "base/text.h"
#include "output.h"
#include "scenario_flags.h"

namespace softdpa::pcc_tool {
namespace {

/// Topologies, flows and size distributions.
void add_named_files(const fabric::Value& value, Words& files) {
  if ((value.name == "file" || value.name == "size") && !value.text.empty()) {
    files.push_back(value.folder / value.text);
  }
  for (const fabric::Value& item : value.items) add_named_files(item, files);
}

}  // namespace

void check_outputs(const Options& options) {
  namespace fs = std::filesystem;
  Words taken = options.algorithms;
  taken.insert(taken.end(), options.notification.begin(), options.notification.end());
  for (const std::string& list : options.rivals) {
    for (const std::string_view word : split(list, ",")) taken.emplace_back(word);
  }
  for (const Assignment& given : options.assignments) taken.push_back(given.value);
  taken.push_back(options.scenario);
  for (const std::string& axis : options.grid) {
    const std::string_view values = std::string_view(axis).substr(axis.find('=') + 1);
    for (const std::string_view word : split(values, ",")) taken.emplace_back(word);
  }
  // A pipe can be read only once.
  if (std::error_code ignored; fs::is_regular_file(options.scenario, ignored)) {
    add_named_files(base_document(options.scenario), taken);
  }

  int printed = options.json ? 1 : 0;
  for (const std::string& file : {options.html, options.csv, options.series_csv}) {
    if (file == "-" && ++printed > 1) fail(Status::invalid_value, "only one output can be printed");
    if (file.empty() || file == "-") continue;
    std::error_code ignored;
    const fs::path path = fs::weakly_canonical(fs::absolute(file), ignored);
    for (const std::string& other : taken) {
      if (!other.empty() && fs::weakly_canonical(fs::absolute(other), ignored) == path) {
        fail(Status::invalid_value,
             "{} would be overwritten: the command uses it for something else", printable(file));
      }
    }
    taken.push_back(file);
    const bool is_folder = fs::is_directory(file, ignored);
    const fs::path written =
        fs::exists(file, ignored) ? fs::path(file) : fs::absolute(file).parent_path();
    if (is_folder || access(written.c_str(), W_OK) != 0) {
      fail(Status::invalid_value, "cannot write {}: {}", printable(file),
           std::strerror(is_folder ? EISDIR : errno));
    }
  }
}

void write_output(const std::string& file, std::string_view text) {
  file == "-" ? write_all(STDOUT_FILENO, "standard output", text) : write_file(file, text);
}

}  // namespace softdpa::pcc_tool
