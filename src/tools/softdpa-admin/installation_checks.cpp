#include <dlfcn.h>
#include <fmt/format.h>

#include <set>

#include "base/file.h"
#include "base/settings.h"
#include "base/status.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "base/version.h"
#include "checks.h"
#include "json.h"

namespace softdpa::admin {
namespace {

using Words = std::vector<std::string>;

constexpr const char* reinstall = "install softdpa again, into an empty folder";

constexpr const char* trial_device_source = R"(#include <doca_dpa_dev.h>
__dpa_rpc__ uint64_t twice(uint64_t number) { return 2 * number; }
)";

constexpr const char* trial_host_source = R"(#define DOCA_ALLOW_EXPERIMENTAL_API
#include <doca_dpa.h>
extern struct doca_dpa_app* trial;
extern doca_dpa_func_t twice;
int main(void) {
  struct doca_devinfo** list;
  struct doca_dev* device;
  struct doca_dpa* dpa;
  uint32_t count;
  uint64_t result = 0;
  return doca_devinfo_create_list(&list, &count) || doca_dev_open(list[0], &device) ||
         doca_dpa_create(device, &dpa) || doca_dpa_set_app(dpa, trial) || doca_dpa_start(dpa) ||
         doca_dpa_rpc(dpa, twice, &result, (uint64_t)21) || result != 42 || doca_dpa_destroy(dpa) ||
         doca_dev_close(device) || doca_devinfo_destroy_list(list);
}
)";

/// Runs commands in a folder of its own, with the default settings and a card of its own.
class Bench {
 public:
  /// A command that cannot be started gets status 127.
  Outcome run(const Words& words) const {
    Command command{.arguments = words, .directory = folder.path()};
    for (const SettingInfo& info : all_settings()) command.environment[info.variable()] = "";
    command.environment["SOFTDPA_HOME"] = folder / "home";
    try {
      return softdpa::run(command);
    } catch (const Error& error) {
      return {.status = 127, .err = error.what()};
    }
  }

  const TempDir folder;
};

std::string ours(std::string_view relative) {
  return installed_prefix() / relative;
}

/// The start of what it complained of.
std::string complaint_of(const Outcome& outcome) {
  std::vector<std::string_view> lines = split(outcome.err, "\n");
  lines.resize(std::min<size_t>(lines.size(), 6));
  return lines.empty() ? fmt::format("it ended with status {}", outcome.status)
                       : fmt::format("{}", fmt::join(lines, "\n"));
}

/// What a module's file names, and is not there.
void add_missing_libraries(const std::filesystem::path& module, std::set<std::string>& missing) {
  const std::string text = read_file(module);
  for (const std::string_view word : split(text, " \r\n")) {
    if (!word.starts_with("-l")) continue;
    const std::string library = fmt::format("lib/lib{}.so", word.substr(2));
    if (!std::filesystem::exists(ours(library))) missing.insert(library);
  }
}

Diagnosis check_prefix() {
  using enum Diagnosis::Verdict;
  const Outcome outcome = Bench().run({ours("tools/doca-env"), "--json"});
  if (outcome.status != 0) {
    return {problem, "the libraries do not load: " + complaint_of(outcome),
            fmt::format("install what is missing, take any other DOCA off LD_LIBRARY_PATH, or {}",
                        reinstall)};
  }
  const Json found = Json::parse(outcome.out);
  std::set<std::string> missing;
  for (const Json& module : found.at("libraries")) {
    if (module.at("installed") == true) {
      add_missing_libraries(module.at("pc_path").get<std::string>(), missing);
    } else {
      missing.insert("lib/pkgconfig/" + module.at("pkg_config_name").get<std::string>() + ".pc");
    }
  }
  if (!missing.empty())
    return {problem, fmt::format("{} lacks {}", ours(""), fmt::join(missing, ", ")), reinstall};
  if (found.at("version").at("consistent") != true || found["version"]["softdpa"] != version())
    return {problem, "its parts are of different releases; see `doca-env --json`", reinstall};
  return {ok, fmt::format("softdpa {} (DOCA API {}) in {}", version(), doca_api_version(),
                          installed_prefix().string())};
}

Diagnosis check_trial_program() {
  using enum Diagnosis::Verdict;
  struct Step {
    const char* failure;
    Words command;
    std::string remedy;
  };
  const Bench bench;
  write_file(bench.folder / "device.c", trial_device_source);
  write_file(bench.folder / "host.c", trial_host_source);
  const std::string or_reinstall = fmt::format("; if you have, {}", reinstall);
  const Step steps[] = {
      {"dpacc cannot build device code",
       {ours("tools/dpacc"), "device.c", "--app-name=trial", "-hostcc=cc"},
       "install clang-19, lld-19, llvm-19 and gcc" + or_reinstall},
      {"pkg-config gives no flags for doca-dpa",
       {ours("bin/softdpa"), "run", "pkg-config", "--cflags", "--libs", "doca-dpa"},
       "install pkgconf" + or_reinstall},
      {"a host program does not build",
       {"cc", "host.c", "trial.a", "-o", "trial", "@flags"},
       "install gcc, libc6-dev and libibverbs-dev" + or_reinstall},
      {"a program that makes one RPC fails",
       {ours("bin/softdpa"), "run", "--timeout", "120", "./trial"},
       "lift any limit on address space (ulimit -v), and set TMPDIR to where programs may run"}};
  for (const Step& step : steps) {
    const Outcome outcome = bench.run(step.command);
    if (outcome.status != 0)
      return {problem, fmt::format("{}:\n{}", step.failure, complaint_of(outcome)), step.remedy};
    write_file(bench.folder / "flags", outcome.out);  // For the step after pkg-config's.
  }
  return {ok, "dpacc and cc built a program, and its RPC ran"};
}

Diagnosis check_verifier() {
  using enum Diagnosis::Verdict;
  if (dlopen(ours("lib/softdpa/verifier.so").c_str(), RTLD_NOW) == nullptr)
    return {problem, dlerror(), reinstall};
  return {ok, "signatures can be checked"};
}

Diagnosis check_search_path() {
  using enum Diagnosis::Verdict;
  const Outcome outcome = Bench().run({"pkg-config", "--variable=pcfiledir", "doca-dpa"});
  if (outcome.status != 0)
    return {ok, "builds find softdpa under `softdpa shell` and `softdpa run`"};
  std::string folder(trim(outcome.out));
  std::erase(folder, '\\');
  std::error_code missing;
  if (std::filesystem::equivalent(folder, ours("lib/pkgconfig"), missing))
    return {ok, "pkg-config finds this softdpa"};
  return {warning, "pkg-config finds another DOCA, in " + folder,
          "build in `softdpa shell`, which puts this one first"};
}

Diagnosis check_shell() {
  using enum Diagnosis::Verdict;
  const Outcome outcome = Bench().run({ours("bin/softdpa"), "shell", "--", "true"});
  if (outcome.status == 0) return {ok, "`softdpa shell` shows softdpa at /opt/mellanox/doca"};
  return {warning, complaint_of(outcome),
          "install bubblewrap and allow user namespaces, or link /opt/mellanox/doca to " +
              installed_prefix().string()};
}

Diagnosis check_debugger() {
  using enum Diagnosis::Verdict;
  if (Bench().run({"gdb-multiarch", "--version"}).status == 0) return {ok, "gdb-multiarch runs"};
  return {warning, "there is no debugger for device code", "install gdb-multiarch"};
}

}  // namespace

std::vector<Check> installation_checks() {
  return {{"prefix", check_prefix},    {"program", check_trial_program},
          {"signing", check_verifier}, {"paths", check_search_path},
          {"shell", check_shell},      {"debugger", check_debugger}};
}

}  // namespace softdpa::admin
