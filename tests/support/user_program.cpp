#include "support/user_program.h"

#include "base/settings.h"
#include "base/status.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

void append(UserProgram::Arguments& arguments, const UserProgram::Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

/// pkg-config puts a backslash before a space in a path.
UserProgram::Arguments unescaped_words(std::string_view text) {
  UserProgram::Arguments words(1);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ' ' || text[at] == '\n') {
      words.emplace_back();
    } else {
      words.back() += text[text[at] == '\\' ? ++at : at];
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

UserProgram& UserProgram::write(const std::filesystem::path& name, std::string_view text) {
  create_directories((folder_ / name).parent_path());
  write_file(folder_ / name, text);
  return *this;
}

UserProgram& UserProgram::device(const std::filesystem::path& name, std::string_view text) {
  return write(name, text).device(name);
}

UserProgram& UserProgram::host(const std::filesystem::path& name, std::string_view text) {
  return write(name, text).host(name);
}

UserProgram& UserProgram::device(const std::filesystem::path& source) {
  device_sources_.push_back(source);
  return *this;
}

UserProgram& UserProgram::host(const std::filesystem::path& source) {
  host_sources_.push_back(source);
  return *this;
}

UserProgram::Arguments UserProgram::dpacc_command() const {
  Arguments words = {"dpacc", "--app-name=" + app_name, "-hostcc=cc",
                     "--devicecc-options=-Wall,-Werror"};
  for (const std::string& flag : device_flags) words.push_back("--devicecc-options=" + flag);
  append(words, device_sources_);
  append(words, dpacc_options);
  return words;
}

Outcome UserProgram::try_device_build() const {
  return execute(dpacc_command());
}

std::string UserProgram::device_elf() const {
  must(dpacc_command());
  must({"dpacc-extract", app_name + ".a", "-o", app_name + ".elf"});
  return read_file(folder_ / (app_name + ".elf"));
}

UserProgram& UserProgram::build() {
  Arguments words = {"cc", "-g",     "-Wall", "-Werror", "-DDOCA_ALLOW_EXPERIMENTAL_API",
                     "-o", "program"};
  append(words, host_flags);
  append(words, host_sources_);
  if (!device_sources_.empty()) {
    must(dpacc_command());
    words.push_back(app_name + ".a");
  }
  if (!modules.empty()) {
    Arguments query = {"pkg-config", "--cflags", "--libs"};
    append(query, modules);
    append(words, unescaped_words(must(query)));
  }
  words.emplace_back("-pthread");
  must(words);
  return *this;
}

Command UserProgram::command(const SettingValues& settings, const Arguments& arguments) const {
  Command result{.arguments = {folder_ / "program"}, .directory = folder_.path()};
  append(result.arguments, arguments);
  for (const auto& [key, value] : settings)
    result.environment[find_setting(key).variable()] = value;
  return result;
}

Outcome UserProgram::run(const SettingValues& settings, const Arguments& arguments) const {
  return softdpa::run(command(settings, arguments));
}

Outcome UserProgram::execute(Arguments arguments) const {
  for (const char* const folder : {"tools", "bin"}) {
    const std::filesystem::path tool = in_prefix(folder) / arguments.at(0);
    if (exists(tool)) arguments[0] = tool;
  }
  return softdpa::run({.arguments = arguments,
                       .environment = {{"PKG_CONFIG_PATH", in_prefix("lib/pkgconfig")}},
                       .directory = folder_.path()});
}

std::string UserProgram::must(const Arguments& arguments) const {
  Outcome outcome = execute(arguments);
  if (outcome.status != 0) {
    fail(Status::unexpected, "{} ended with status {}:\n{}{}", arguments[0], outcome.status,
         outcome.out, outcome.err);
  }
  return std::move(outcome.out);
}

}  // namespace softdpa::test
