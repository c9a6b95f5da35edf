#include "options.h"

#include <algorithm>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "base/user_text.h"
#include "base/version.h"
#include "option_parser.h"
#include "toolchain.h"

namespace softdpa::dpacc {
namespace {

bool is_identifier(std::string_view name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, allowed);
}

/// dpacc runs the linker itself, so flags that were wrapped for a compiler driver are unwrapped.
Words linker_flags(std::string_view list) {
  Words flags;
  for (const std::string& flag : split_flags(list)) {
    if (flag == "-Xlinker" || flag == "-nostartfiles" || flag.starts_with("-flto")) continue;
    flags.push_back(flag.starts_with("-Wl,") ? flag.substr(4) : flag);
  }
  return flags;
}

class OptionReader {
 public:
  std::optional<Options> read(const Words& arguments) {
    apply(arguments);
    if (help_) {
      fmt::print(
          "Compiles device code into a host archive, to be linked into the host program.\n\n"
          "Usage: dpacc INPUT... --app-name=NAME [OPTION...]\n"
          "INPUT is C (.c), assembly (.s, .S), or an object or library of device code.\n"
          "Long options take one dash or two. FLAGS are split at commas and spaces.\n\n{}",
          describe_options(table_));
    } else if (version_) {
      fmt::print("dpacc (softdpa {}, DOCA {}) version {}\n", version(), doca_api_version(),
                 join(dpacc_version(), "."));
    }
    if (help_ || version_) return std::nullopt;
    if (options_.targets.empty()) options_.targets = {std::string(default_target)};
    check();
    return options_;
  }

 private:
  using Value = const std::string&;

  void apply(const Words& arguments) {
    const Words inputs = parse_words(arguments, table_);
    options_.inputs += inputs;
  }

  void set_mode(Mode mode) {
    if (options_.mode != Mode::program && options_.mode != mode) {
      fail(Status::invalid_value, "--compile and --gen-libs exclude each other");
    }
    options_.mode = mode;
  }

  void add_targets(Value list) {
    const Words names = split_flags(list);
    if (names.empty()) check_target("");
    for (const std::string& name : names) {
      check_target(name);
      if (std::ranges::count(options_.targets, name) == 0) options_.targets.push_back(name);
    }
  }

  void set_host_compiler(Value command) {
    std::error_code ignored;
    const bool one_path = std::filesystem::exists(command, ignored);
    options_.host_compiler = one_path ? Words{command} : split_flags(command);
    if (options_.host_compiler.empty()) fail(Status::invalid_value, "-hostcc names no compiler");
  }

  void apply_file(Value path) {
    if (++file_depth_ > max_user_nesting) fail(Status::invalid_value, "{} includes itself", path);
    apply(split_options_file(read_file(path, max_user_file), path));
    --file_depth_;
  }

  void check() const {
    if (options_.inputs.empty()) fail(Status::invalid_value, "no input files; try --help");
    if (options_.mode == Mode::objects && options_.inputs.size() > 1 && !options_.output.empty()) {
      fail(Status::invalid_value, "with --compile, -o needs exactly one input");
    }
    if (options_.mode != Mode::program) return;
    if (options_.app_name.empty()) {
      fail(Status::invalid_value, "--app-name is missing: it names the app's pointer on the host");
    }
    if (!is_identifier(options_.app_name)) {
      fail(Status::invalid_value, "--app-name '{}' is no C identifier",
           printable(options_.app_name));
    }
  }

  Options options_;
  bool help_ = false;
  bool version_ = false;
  int file_depth_ = 0;

  const std::vector<Option> table_ = {
      {"o output-file", "FILE", "The output; by default NAME.a, or INPUT.dpa.o with --compile",
       [this](Value file) { options_.output = file; }},
      {"app-name", "NAME", "Defines `struct doca_dpa_app *NAME` for the host",
       [this](Value name) { options_.app_name = name; }},
      {"mcpu", "TARGETS", "Any of nv-dpa-bf3 (the default), -cx7, -cx8, -cx9 and -cx10",
       [this](Value list) { add_targets(list); }},
      {"c compile", "", "Makes an object of each source, for a later dpacc to link",
       [this](Value) { set_mode(Mode::objects); }},
      {"gen-libs", "", "With -o libX, makes libX_device.a and libX_host.a",
       [this](Value) { set_mode(Mode::library); }},
      {"hostcc", "COMPILER", "Compiles the host stubs; by default gcc",
       [this](Value command) { set_host_compiler(command); }},
      {"hostcc-options", "FLAGS", "For that compiler",
       [this](Value list) { options_.host_flags += split_flags(list); }},
      {"devicecc-options", "FLAGS", "For the device compiler, clang",
       [this](Value list) { options_.device_flags += split_flags(list); }},
      {"devicelink-options", "FLAGS", "For the device linker, lld",
       [this](Value list) { options_.link_flags += linker_flags(list); }},
      {"device-libs", "FLAGS", "-L and -l for device libraries; DOCA's are always linked",
       [this](Value list) { options_.link_flags += linker_flags(list); }},
      {"ldpa", "", "Links DOCA's device library, as always happens", [](Value) {}},
      {"I common-include-path", "FOLDER", "Searched for headers",
       [this](Value folder) { options_.device_flags += {"-I", folder}; }},
      {"D", "MACRO", "Defined for device code",
       [this](Value macro) { options_.device_flags += {"-D", macro}; }},
      {"flto", "", "Optimises device code across files",
       [this](Value) { options_.device_flags.emplace_back("-flto"); }},
      {"disable-asm-checks", "", "Changes nothing: inline assembly is only ever assembled",
       [](Value) {}},
      {"dpa-proc-attr", "BLOB", "The app's attributes, from dpa-app-attributes2blob",
       [this](Value file) { options_.attributes = file; }},
      {"keep", "", "Keeps the intermediate files, by default in the current folder",
       [this](Value) { options_.keep_folder = options_.keep_folder.value_or("."); }},
      {"keep-dir", "FOLDER", "Keeps them there",
       [this](Value folder) { options_.keep_folder = folder.empty() ? "." : folder; }},
      {"options-file optf", "FILE", "Reads more arguments, quoted as for a shell",
       [this](Value file) { apply_file(file); }},
      {"dryrun dry-run", "", "Prints the commands and runs none",
       [this](Value) { options_.dry_run = true; }},
      {"v verbose", "", "Prints the commands as they run",
       [this](Value) { options_.verbose = true; }},
      {"V version", "", "Prints the version", [this](Value) { version_ = true; }},
      {"h help", "", "Prints this", [this](Value) { help_ = true; }},
  };
};

}  // namespace

std::optional<Options> parse_options(const Words& arguments) {
  return OptionReader().read(arguments);
}

}  // namespace softdpa::dpacc
