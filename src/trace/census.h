// What a process tells dpa-ps and dpa-statistics about its DPA processes.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace softdpa::trace {

/// The ID of a DPA process is that of its host's process, below a number that counts the DPA
/// processes of that. So no two on a machine have the same.
inline constexpr int pid_bits = 22;
constexpr pid_t host_of(u32 dpa_process) {
  return static_cast<pid_t>(dpa_process & ((1U << pid_bits) - 1));
}

struct ThreadCensus {
  u32 id = 0;
  std::string name;
  std::string kind;     ///< "thread", "kernel" for all the ranks of its launches, or "rpc".
  bool exists = false;  ///< Otherwise only its counts are left.
  u32 running = 0;      ///< Activations that have been started, and have not ended.
  u64 instructions = 0;
  u64 host_nanoseconds = 0;
  u64 executions = 0;
};

struct ProcessCensus {
  u32 id = 0;
  std::string name;
  pid_t pid = 0;
  std::string program;
  bool has_crashed = false;
  bool is_collecting = false;
  std::vector<ThreadCensus> threads;
};

/// What a tool can ask of a process. The answer to each is the census.
struct Errand {
  enum class Counting { as_it_is, on, off };

  u32 process = 0;  ///< Which DPA process it concerns; 0 is all.
  Counting counting = Counting::as_it_is;
  bool resets = false;
  bool seeks_tracer = false;  ///< A tracer has come or gone.
};

std::string to_text(const Errand& errand);
Errand errand_from(std::string_view text);

/// One line. Without `counts`, as dpa-ps lists them.
std::string to_json(const std::vector<ProcessCensus>& census, bool counts = true);
/// Fails with unsupported_version unless it is what to_json() gives, with counts.
std::vector<ProcessCensus> census_from(std::string_view json);

// While doca_dpa_hl_tracer runs, it holds these slots of a resource in SOFTDPA_HOME, and reads the
// rings that appear in a folder of that name. It takes the slot of its mode when it is ready.
inline constexpr const char* tracer_resource = "tracer";
enum TracerSlot : u8 { only_tracer, tracer_of_all, tracer_of_critical };

}  // namespace softdpa::trace
