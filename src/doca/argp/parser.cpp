#include "doca/argp/parser.h"

#include <algorithm>

#include "base/text.h"
#include "base/version.h"
#include "doca/error.h"

namespace softdpa::doca::argp {
namespace {

/// Variadic, as there is no other way to make the va_list that the callback takes.
void call_logger(doca_argp_logger_cb_t logger, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  logger(DOCA_LOG_LEVEL_ERROR, format, arguments);
  va_end(arguments);
}

doca_error_t call_commands(const Command* command, void* config) {
  if (command == nullptr) return DOCA_SUCCESS;
  const doca_error_t above = call_commands(command->parent, config);
  return above != DOCA_SUCCESS || command->callback == nullptr ? above : command->callback(config);
}

}  // namespace

Parser::Parser(std::string program_name, void* config, Logging& logging, DeviceSource devices)
    : config_(config),
      logging_(logging),
      values_(std::move(devices)),
      help_(add_general("h", "help", "", "Show this help")),
      version_(add_general("v", "version", "", "Show the version")),
      log_level_(add_general("l", "log-level", "<level>",
                             fmt::format("The program's log: {}", log_level_choices))),
      sdk_log_level_(add_general("", "sdk-log-level", "<level>", "The same for DOCA's own log")),
      json_(add_general("j", "json", "<path>", "Read options from a JSON file")) {
  program_.name = std::move(program_name);
  program_.parent = &general_;
}

/// These alone have no callback.
const Param& Parser::add_general(const char* short_name, const char* long_name, const char* value,
                                 std::string description) {
  Param& param = *general_.params.emplace_back(std::make_unique<Param>());
  param.short_name = short_name;
  param.long_name = long_name;
  param.arguments = value;
  param.description = std::move(description);
  param.type = param.arguments.empty() ? DOCA_ARGP_TYPE_BOOLEAN : DOCA_ARGP_TYPE_STRING;
  param.cli_only = !param.long_name.ends_with("log-level");
  param.inherited = true;
  return param;
}

void Parser::register_command(Command& parent, const Command& command) {
  for (const Command* above = &parent; above != nullptr; above = above->parent) {
    if (above == &command) fail(Status::invalid_value, "a command cannot be below itself");
  }
  parent.add(take(command));
}

doca_error_t Parser::start(int argc, char** argv) {
  if (argc < 1 || argv == nullptr || std::count(argv, argv + argc, nullptr) != 0) {
    fail(Status::invalid_value, "argv lacks the program's name or an argument");
  }
  try {
    chosen_ = &program_;
    arguments_ = read_command_line(chosen_, split_off_dpdk_words(argc, argv));
    answer_help_and_version();
    merge_json_file();
    check_arguments();
    apply_log_level(log_level_, LogKind::program);
    apply_log_level(sdk_log_level_, LogKind::sdk);
    return call_back();
  } catch (const Error& error) {
    complain(error.what());
    print_usage();
    return error.status() == Status::not_found ? DOCA_ERROR_NOT_FOUND : DOCA_ERROR_INVALID_VALUE;
  }
}

void Parser::print_usage() const {
  std::fputs(usage_of(*chosen_).c_str(), stdout);
}

std::vector<std::string> Parser::split_off_dpdk_words(int argc, char** argv) {
  char** const end = argv + argc;
  char** first = std::find(argv + 1, end, std::string_view("--"));
  if (dpdk_callback == nullptr || first == end) first = argv + 1;
  dpdk_words_.assign(argv, first);
  dpdk_words_.push_back(nullptr);
  return {first, end};
}

const Argument* Parser::given(const Param& param) const {
  const auto found = std::ranges::find(arguments_, &param, &Argument::param);
  return found == arguments_.end() ? nullptr : &*found;
}

/// Programs count on these two not returning.
void Parser::answer_help_and_version() {
  if (given(help_) != nullptr) {
    print_usage();
    std::exit(EXIT_SUCCESS);
  }
  const Argument* const version = given(version_);
  if (version == nullptr) return;
  if (version_callback == nullptr) {
    fmt::print("DOCA {} (softdpa {})\n", doca_api_version(), softdpa::version());
  } else if (version_callback(values_.make(*version), config_) != DOCA_SUCCESS) {
    std::exit(EXIT_FAILURE);
  }
  std::exit(EXIT_SUCCESS);
}

/// What the command line gives takes the place of what the file does.
void Parser::merge_json_file() {
  const Argument* const file = given(json_);
  if (file == nullptr) return;
  std::vector<Argument> from_file = read_json_file(*chosen_, file->text, pedantic);
  std::erase_if(from_file, [&](const Argument& each) { return given(*each.param) != nullptr; });
  arguments_.insert(arguments_.begin(), from_file.begin(), from_file.end());
}

void Parser::check_arguments() const {
  const auto of_program = [](const Argument& each) { return each.param->callback != nullptr; };
  bool singular = false;
  for (const Argument& argument : arguments_) {
    const Param& param = *argument.param;
    if (!param.multiple && given(param) != &argument) {
      fail(Status::invalid_value, "{} is given more than once", param.spelling());
    }
    if (param.singular && std::ranges::count_if(arguments_, of_program) >
                              std::ranges::count(arguments_, &param, &Argument::param)) {
      fail(Status::invalid_value, "{} cannot be used with other options", param.spelling());
    }
    singular |= param.singular;
    values_.check(argument);
  }
  for (const Param* param : chosen_->usable_params()) {
    if (param->mandatory && !singular && given(*param) == nullptr) {
      fail(Status::invalid_value, "{} is required", param->spelling());
    }
  }
}

void Parser::apply_log_level(const Param& param, LogKind kind) {
  const Argument* const argument = given(param);
  if (argument == nullptr) return;
  const std::optional<LogLevel> level = parse_log_level(argument->text);
  if (!level) {
    fail(Status::invalid_value, "{} takes {}, not '{}'", param.spelling(), log_level_choices,
         printable(argument->text));
  }
  logging_.set_global_limit(kind, &LevelRange::lower, *level);
}

doca_error_t Parser::call_back() {
  doca_error_t result = DOCA_SUCCESS;
  if (dpdk_callback != nullptr) {
    result = dpdk_callback(static_cast<int>(dpdk_words_.size() - 1), dpdk_words_.data());
  }
  if (result == DOCA_SUCCESS) result = call_commands(chosen_, config_);
  if (result != DOCA_SUCCESS) return result;
  for (const Argument& argument : arguments_) {
    if (argument.param->callback == nullptr) continue;
    result = argument.param->callback(values_.make(argument), config_);
    if (result == DOCA_SUCCESS) continue;
    complain(fmt::format("{} '{}' was refused: {}", argument.param->spelling(),
                         printable(argument.text), error_name(result)));
    print_usage();
    return result;
  }
  return validation_callback == nullptr ? DOCA_SUCCESS : validation_callback(config_);
}

void Parser::complain(const std::string& message) const {
  if (logger_callback != nullptr) {
    call_logger(logger_callback, "%s", message.c_str());
  } else {
    std::fprintf(stderr, "%s: %s\n", program_.name.c_str(), message.c_str());
  }
}

}  // namespace softdpa::doca::argp
