// The one failure convention of the core. Control paths call fail(); data paths, where a refusal is
// ordinary (a full queue), return a Status. Entry points turn both into their library's codes.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace softdpa {

enum class Status {
  ok,
  again,
  already_exists,
  bad_address,  ///< Host memory that is not mapped.
  bad_config,
  bad_state,
  connection_aborted,
  connection_in_progress,
  connection_reset,
  driver,  ///< What a card's firmware would have refused.
  empty,
  full,
  in_progress,
  in_use,
  incomplete,  ///< An object lacks something that it must be given first.
  invalid_value,
  io_failed,
  no_memory,
  not_connected,
  not_found,
  not_permitted,
  not_supported,
  operating_system,
  timed_out,
  too_big,
  unexpected,  ///< A bug of ours.
  unsupported_version,
};

/// A refusal, with a message for the user: lower case, no final stop, and naming the cause.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

[[noreturn]] void vfail(Status status, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void fail(Status status, fmt::format_string<Args...> format, Args&&... args) {
  vfail(status, format, fmt::make_format_args(args...));
}

/// Fails with "`what`: " and the text of errno.
[[noreturn]] void fail_errno(std::string_view what);

}  // namespace softdpa
