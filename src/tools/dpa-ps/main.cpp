#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>

#include "base/status.h"
#include "base/text.h"
#include "base/version.h"
#include "tools.h"

namespace softdpa::watch {
namespace {

using Action = int (*)(const Options&);

constexpr int usage_status = 2;

u32 parse_process_id(std::string_view text) {
  const u64 id = parse_whole(text, 16).value_or(0);
  if (id == 0 || id > UINT32_MAX) {
    throw CLI::ValidationError(
        fmt::format("--process-id takes a ProcessID from dpa-ps, not '{}'", printable(text)));
  }
  return id;
}

CLI::Option* add_device(CLI::App& app, Options& options) {
  return app.add_option("-d,--device", options.device, "Any device of the card, such as mlx5_0")
      ->type_name("DEVICE");
}

void add_listing_options(CLI::App& app, Options& options) {
  add_device(app, options);
  app.add_option_function<std::string>(
         "-p,--process-id",
         [&options](const std::string& text) { options.process = parse_process_id(text); },
         "Only this DPA process")
      ->type_name("HEX");
  app.add_flag("-i,--suppress-header-info", options.hides_header, "Leave out the headings");
  app.add_flag("--json", options.json, "One JSON object");
}

void describe_ps(CLI::App& app, Options& options, Action& action) {
  app.description("Lists the DPA processes of all your programs.");
  add_listing_options(app, options);
  app.add_flag("-t,--threads", options.threads, "Also list their threads");
  action = list_processes;
}

void describe_statistics(CLI::App& app, Options& options, Action& action) {
  app.description("Counts what the DPA threads of running programs execute.");
  app.require_subcommand(1);
  CLI::App& collect =
      *app.add_subcommand("collect", "Count until Ctrl-C or the timeout, and print the counts")
           ->callback([&action] { action = collect_statistics; });
  add_listing_options(collect, options);
  collect.add_flag("-r,--reset", options.resets, "Set the counts to 0 first");
  CLI::Option* const enable =
      collect.add_flag("-n,--enable", options.enables, "Start counting, and return");
  CLI::Option* const disable =
      collect.add_flag("-o,--disable", options.disables, "Stop counting, and return")
          ->excludes(enable);
  collect.add_option("-t,--timeout", options.milliseconds, "Count for this long")
      ->type_name("MILLISECONDS")
      ->check(CLI::Range(0, INT_MAX))
      ->excludes(enable, disable);
  add_listing_options(*app.add_subcommand("show", "Print the counts")->callback([&action] {
    action = show_statistics;
  }),
                      options);
}

void describe_tracer(CLI::App& app, Options& options, Action& action) {
  app.description("Records the events of all your DPA programs until Ctrl-C, or decodes a record.");
  const auto add_file = [&](const char* name, std::string& into, const char* help) {
    return app.add_option(name, into, help)->type_name("FILE");
  };
  CLI::Option* const input = add_file("--input-file", options.input_file, "Decode this record");
  add_file("--parse-file", options.parse_file, "Decode into this file, not to stdout")
      ->needs(input);
  add_file("--elf-file", options.elf_file, "The device's ELF file, for the lines of calls")
      ->needs(input);
  add_device(app, options);
  app.add_option("--mode", options.mode, "Every event, or only findings, starts and ends")
      ->transform(CLI::IsMember({"TRACE", "CRIT"}, CLI::ignore_case))
      ->excludes(input);
  CLI::Option* const sub_mode =
      app.add_option("--sub-mode")
          ->description("How a card would carry the events; here both are the same")
          ->transform(CLI::IsMember({"DBUF", "COMCH"}, CLI::ignore_case));
  add_file("--config-file", options.config_file, "Limits, in JSON")->excludes(input);
  add_file("--output-file", options.output_file, "Record in this file")->excludes(input);
  add_file("--log-file", options.log_file, "Write text to this file")->excludes(input);
  app.add_flag("--json", options.json, "A line of JSON for each event, in place of text");
  app.callback([&options, &action, sub_mode] {
    if (options.mode.empty() && options.input_file.empty())
      throw CLI::ValidationError("give --mode to record, or --input-file to decode");
    if (sub_mode->count() != 0 && options.mode != "TRACE")
      throw CLI::ValidationError("--sub-mode needs --mode TRACE");
    action = options.mode.empty() ? decode_events : capture_events;
  });
}

int run_tool(const std::string& name, int argc, char** argv) {
  CLI::App app("", name);
  app.set_version_flag("--version", fmt::format("{} (softdpa {})", name, version()));
  Options options;
  Action action = nullptr;
  const auto describe = name == "dpa-statistics"       ? describe_statistics
                        : name == "doca_dpa_hl_tracer" ? describe_tracer
                                                       : describe_ps;
  describe(app, options, action);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) std::cerr << name << ": ";
    return app.exit(error) == 0 ? 0 : usage_status;
  }
  const int status = action(options);
  if (std::fflush(stdout) != 0) fail_errno("cannot write stdout");
  return status;
}

}  // namespace
}  // namespace softdpa::watch

int main(int argc, char** argv) {
  try {
    return softdpa::watch::run_tool(program_invocation_short_name, argc, argv);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    return 1;
  }
}
