// pcc_counters.sh, which is also doca_pcc_counter.
#include "base/status.h"
#include "pcc/live/board.h"
#include "runtime/card.h"
#include "tools.h"

namespace softdpa::mft {
namespace {

/// In the order of pcc::NicCounter.
constexpr std::array<std::string_view, static_cast<size_t>(pcc::NicCounter::end)> counter_names = {
    "PCC_CNP_COUNT",        "MAD_RTT_PERF_CONT_REQ",  "MAD_RTT_PERF_CONT_RES",
    "SX_EVENT_WRED_DROP",   "SX_RTT_EVENT_WRED_DROP", "ACK_EVENT_WRED_DROP",
    "NACK_EVENT_WRED_DROP", "CNP_EVENT_WRED_DROP",    "RTT_EVENT_WRED_DROP",
    "HANDLED_SXW_EVENTS",   "HANDLED_RXT_EVENTS",     "DROP_RTT_PORT0_REQ",
    "DROP_RTT_PORT1_REQ",   "DROP_RTT_PORT0_RES",     "DROP_RTT_PORT1_RES",
    "RTT_GEN_PORT0_REQ",    "RTT_GEN_PORT1_REQ",      "RTT_GEN_PORT0_RES",
    "RTT_GEN_PORT1_RES"};

}  // namespace

int show_counters(const Words& words) {
  const std::string command = words.empty() ? "" : words[0];
  if (command == "-h" || command == "--help") {
    fmt::print(
        "usage: pcc_counters.sh set|query DEVICE\n`set` starts the card's PCC counters from 0.\n");
    return 0;
  }
  if (words.size() != 2 || runtime::card().find(words[1]) == nullptr)
    fail(Status::not_found, "Bad Device; use pcc_counters.sh set|query /dev/mst/mt41692_pciconf0");
  if (command != "set" && command != "query") {
    std::fputs("Bad Request: choose 'set' or 'query'\n", stderr);
    return 1;
  }
  const pcc::Board board(runtime::home());
  for (size_t i = 0; i < counter_names.size(); ++i) {
    if (command == "set") {
      board->counters[i] = 0;
    } else {
      fmt::print("Counter: {:<24} Value: {}\n", counter_names[i], board->counters[i].load());
    }
  }
  return 0;
}

}  // namespace softdpa::mft
