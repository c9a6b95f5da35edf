#include "doca/gpi/descriptor.h"

#include <fmt/core.h>

#include <span>

namespace softdpa::doca {
namespace {

constexpr std::string_view data_op_names[] = {"READ",
                                              "WRITE",
                                              "WRITE_SIGNAL_ADD",
                                              "WRITE_SIGNAL_COUNTED",
                                              "WRITE_INLINE",
                                              "WRITE_INLINE_SIGNAL_ADD",
                                              "WRITE_INLINE_SIGNAL_COUNTED",
                                              "AMO_ADD",
                                              "EP_FLUSH",
                                              "PERSISTENT_TRIGGER",
                                              "SEND"};
constexpr std::string_view control_op_names[] = {"COUNTER_RESET",     "COUNTER_RESET_NO_WRITEBACK",
                                                 "COUNTER_WRITEBACK", "SIGNAL_RESET",
                                                 "CHANNEL_FLUSH",     "DATA_BUFFER_CFG"};

}  // namespace

std::string GpiDescriptor::describe() const {
  using Names = std::span<const std::string_view>;
  const Names names = is_control() ? Names(control_op_names) : Names(data_op_names);
  if (op() >= names.size()) return fmt::format("{} op {}", is_control() ? "control" : "data", op());
  std::string text(names[op()]);
  if (!is_control()) {
    if (op() < DOCA_GPUNETIO_GPI_WQE_DATA_OP_AMO_ADD || op() == DOCA_GPUNETIO_GPI_WQE_DATA_OP_SEND)
      text += fmt::format(" of {} bytes", size());
    text += fmt::format(" on endpoint {}", endpoint());
  }
  return report().has_counter() ? fmt::format("{}, with counter {}", text, counter()) : text;
}

}  // namespace softdpa::doca
