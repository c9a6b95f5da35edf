#pragma once

#include "doca/argp/model.h"
#include "doca/argp/values.h"
#include "doca/log/logging.h"

namespace softdpa::doca::argp {

/// All that exists between doca_argp_init and doca_argp_destroy.
class Parser : Pinned {
 public:
  Parser(std::string program_name, void* config, Logging& logging, DeviceSource devices);

  Command& program() { return program_; }
  Values& values() { return values_; }

  /// A Param or a Command, which is ours until take() hands it over to be registered or destroyed.
  template <class T>
  T& create() {
    return *loose<T>().emplace_back(std::make_unique<T>());
  }
  /// Fails with bad_state if it has been registered.
  template <class T>
  std::unique_ptr<T> take(const T& object) {
    for (std::unique_ptr<T>& owner : loose<T>()) {
      if (owner.get() == &object) return std::move(owner);
    }
    fail(Status::bad_state, "it has already been registered");
  }
  void register_command(Command& parent, const Command& command);

  /// A user's mistake is shown to the user, and is an answer here, not a failure.
  doca_error_t start(int argc, char** argv);
  void print_usage() const;

  doca_argp_param_cb_t version_callback = nullptr;
  doca_argp_validation_cb_t validation_callback = nullptr;
  doca_argp_dpdk_cb_t dpdk_callback = nullptr;
  doca_argp_logger_cb_t logger_callback = nullptr;
  bool pedantic = true;

 private:
  template <class T>
  std::vector<std::unique_ptr<T>>& loose() {
    return std::get<std::vector<std::unique_ptr<T>>>(loose_);
  }

  const Param& add_general(const char* short_name, const char* long_name, const char* value,
                           std::string description);
  std::vector<std::string> split_off_dpdk_words(int argc, char** argv);
  const Argument* given(const Param& param) const;
  void answer_help_and_version();
  void merge_json_file();
  void check_arguments() const;
  void apply_log_level(const Param& param, LogKind kind);
  doca_error_t call_back();
  void complain(const std::string& message) const;

  void* config_;
  Logging& logging_;
  Values values_;
  std::tuple<std::vector<std::unique_ptr<Param>>, std::vector<std::unique_ptr<Command>>> loose_;
  Command general_;
  Command program_;
  const Param& help_;
  const Param& version_;
  const Param& log_level_;
  const Param& sdk_log_level_;
  const Param& json_;

  const Command* chosen_ = &program_;
  std::vector<Argument> arguments_;
  std::vector<char*> dpdk_words_;
};

}  // namespace softdpa::doca::argp
