#include "debug/threads.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "dpa/event_thread.h"
#include "dpa/flex/fate.h"

namespace softdpa::debug {
namespace {

using dpa::Job;
using dpa::Role;

/// No host address has this bit.
constexpr u64 event_thread_bit = u64{1} << 63;

auto place_in_list(const Job& job, ThreadKey key) {
  return std::tuple(job.role, job.thread_id, job.function, job.arguments.get(), job.rank, key);
}

void describe_thread(DeviceThread& shown, const dpa::HeldThread& held) {
  const Job& job = shown.activation->job();
  u64& pc = shown.registers[gdb::pc_register];
  std::ranges::copy(held.hart.x, shown.registers.begin());
  pc = held.hart.pc;
  if (pc == 0) {
    pc = job.function->function;
    shown.registers[isa::ra] = engine::exit_address;
    shown.registers[isa::a0] = job.argument;
    shown.state = "not started";
  } else if (held.is_blocked) {
    // As in a system call. Otherwise gdb would wait for a step that other threads must end.
    pc += shown.activation->process().program().engine().code().at(pc).length;
    shown.state = "waits for an event";
  } else {
    shown.state = held.has_ended ? "ending" : "running";
  }
  if (job.eu) shown.state += fmt::format(", EU {}", *job.eu);
}

}  // namespace

ThreadKey key_of(const dpa::Activation& activation) {
  const Job& job = activation.job();
  return job.role == Role::thread ? event_thread_bit | job.thread_id
                                  : reinterpret_cast<u64>(&activation);
}

std::vector<DeviceThread> list_threads(dpa::Process& process, const Hold& hold) {
  std::map<decltype(place_in_list({}, 0)), DeviceThread> ordered;
  for (const std::shared_ptr<dpa::EventThread>& thread : process.event_threads().all()) {
    const std::optional<Job> job = thread->standing_job();
    if (!job) continue;
    DeviceThread asleep{{.name = dpa::title_of(*job), .state = "asleep"},
                        event_thread_bit | job->thread_id};
    asleep.registers[gdb::pc_register] = engine::exit_address;
    ordered[place_in_list(*job, asleep.key)] = asleep;
  }
  for (const std::shared_ptr<dpa::Activation>& activation : process.activations()) {
    hold(*activation, [&](const dpa::HeldThread& held) {
      if (held.is_gone) return;
      DeviceThread shown{
          {.name = dpa::title_of(activation->job())}, key_of(*activation), activation};
      describe_thread(shown, held);
      ordered[place_in_list(activation->job(), shown.key)] = shown;
    });
  }
  std::vector<DeviceThread> threads;
  threads.reserve(ordered.size());
  for (auto& [place, thread] : ordered) threads.push_back(std::move(thread));
  return threads;
}

gdb::Signal signal_of(Rule rule) {
  switch (dpa::Fate::kind_of(rule)) {
    case dpa::Fate::bad_access:
    case dpa::Fate::stack_overflow:
    case dpa::Fate::bad_window_access:
      return gdb::Signal::segmentation;
    case dpa::Fate::illegal_instruction:
      return gdb::Signal::illegal;
    case dpa::Fate::overdue:
      return gdb::Signal::alarm;
    default:
      return gdb::Signal::abort;
  }
}

}  // namespace softdpa::debug
