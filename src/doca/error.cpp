#include "doca/error.h"

#include <array>

namespace softdpa::doca {
namespace {

struct ErrorText {
  doca_error_t code;
  const char* name;
  const char* description;
};

#define CODE(code, description) \
  ErrorText {                   \
    code, #code, description    \
  }
constexpr std::array error_texts{
    CODE(DOCA_SUCCESS, "Success"),
    CODE(DOCA_ERROR_UNKNOWN, "Failed for an unknown reason"),
    CODE(DOCA_ERROR_NOT_PERMITTED, "Not permitted"),
    CODE(DOCA_ERROR_IN_USE, "Still in use"),
    CODE(DOCA_ERROR_NOT_SUPPORTED, "Not supported"),
    CODE(DOCA_ERROR_AGAIN, "Not possible yet; try again"),
    CODE(DOCA_ERROR_INVALID_VALUE, "Invalid argument"),
    CODE(DOCA_ERROR_NO_MEMORY, "Out of memory"),
    CODE(DOCA_ERROR_INITIALIZATION, "Could not be initialized"),
    CODE(DOCA_ERROR_TIME_OUT, "Timed out"),
    CODE(DOCA_ERROR_SHUTDOWN, "Shutting down, or shut down"),
    CODE(DOCA_ERROR_CONNECTION_RESET, "The peer reset the connection"),
    CODE(DOCA_ERROR_CONNECTION_ABORTED, "The connection was aborted"),
    CODE(DOCA_ERROR_CONNECTION_INPROGRESS, "Still connecting"),
    CODE(DOCA_ERROR_NOT_CONNECTED, "There is no connection"),
    CODE(DOCA_ERROR_NO_LOCK, "A lock could not be taken"),
    CODE(DOCA_ERROR_NOT_FOUND, "Not found"),
    CODE(DOCA_ERROR_IO_FAILED, "Input or output failed"),
    CODE(DOCA_ERROR_BAD_STATE, "Not allowed in the present state"),
    CODE(DOCA_ERROR_UNSUPPORTED_VERSION, "This version is not supported"),
    CODE(DOCA_ERROR_OPERATING_SYSTEM, "A system call failed"),
    CODE(DOCA_ERROR_DRIVER, "The driver or the firmware refused"),
    CODE(DOCA_ERROR_UNEXPECTED, "Something unexpected happened"),
    CODE(DOCA_ERROR_ALREADY_EXIST, "Exists already"),
    CODE(DOCA_ERROR_FULL, "No room is left"),
    CODE(DOCA_ERROR_EMPTY, "Nothing is there"),
    CODE(DOCA_ERROR_IN_PROGRESS, "Begun, but not yet finished"),
    CODE(DOCA_ERROR_TOO_BIG, "Too big"),
    CODE(DOCA_ERROR_AUTHENTICATION, "Could not be authenticated"),
    CODE(DOCA_ERROR_BAD_CONFIG, "The configuration is wrong"),
    CODE(DOCA_ERROR_SKIPPED, "Some data was dropped before this result"),
    CODE(DOCA_ERROR_DEVICE_FATAL_ERROR, "The device has failed"),
};
#undef CODE

const ErrorText& text_of(doca_error_t code) {
  static constexpr ErrorText unknown{DOCA_ERROR_UNKNOWN, "(no DOCA error code)",
                                     "Not a DOCA error code"};
  for (const ErrorText& text : error_texts) {
    if (text.code == code) return text;
  }
  return unknown;
}

}  // namespace

doca_error_t code_of(Status status) {
  switch (status) {
    case Status::ok:
      return DOCA_SUCCESS;
    case Status::again:
      return DOCA_ERROR_AGAIN;
    case Status::already_exists:
      return DOCA_ERROR_ALREADY_EXIST;
    case Status::bad_config:
      return DOCA_ERROR_BAD_CONFIG;
    case Status::bad_state:
      return DOCA_ERROR_BAD_STATE;
    case Status::connection_aborted:
      return DOCA_ERROR_CONNECTION_ABORTED;
    case Status::connection_in_progress:
      return DOCA_ERROR_CONNECTION_INPROGRESS;
    case Status::connection_reset:
      return DOCA_ERROR_CONNECTION_RESET;
    case Status::driver:
      return DOCA_ERROR_DRIVER;
    case Status::empty:
      return DOCA_ERROR_EMPTY;
    case Status::full:
      return DOCA_ERROR_FULL;
    case Status::in_progress:
      return DOCA_ERROR_IN_PROGRESS;
    case Status::in_use:
      return DOCA_ERROR_IN_USE;
    case Status::incomplete:
      return DOCA_ERROR_INITIALIZATION;
    case Status::bad_address:
    case Status::invalid_value:
      return DOCA_ERROR_INVALID_VALUE;
    case Status::io_failed:
      return DOCA_ERROR_IO_FAILED;
    case Status::no_memory:
      return DOCA_ERROR_NO_MEMORY;
    case Status::not_connected:
      return DOCA_ERROR_NOT_CONNECTED;
    case Status::not_found:
      return DOCA_ERROR_NOT_FOUND;
    case Status::not_permitted:
      return DOCA_ERROR_NOT_PERMITTED;
    case Status::not_supported:
      return DOCA_ERROR_NOT_SUPPORTED;
    case Status::operating_system:
      return DOCA_ERROR_OPERATING_SYSTEM;
    case Status::timed_out:
      return DOCA_ERROR_TIME_OUT;
    case Status::too_big:
      return DOCA_ERROR_TOO_BIG;
    case Status::unexpected:
      return DOCA_ERROR_UNEXPECTED;
    case Status::unsupported_version:
      return DOCA_ERROR_UNSUPPORTED_VERSION;
  }
  return DOCA_ERROR_UNKNOWN;
}

const char* error_name(doca_error_t code) {
  return text_of(code).name;
}

const char* error_description(doca_error_t code) {
  return text_of(code).description;
}

}  // namespace softdpa::doca
