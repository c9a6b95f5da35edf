#include "debug/stopped_process.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "debug/arena.h"

namespace softdpa::debug {
namespace {

/// gdb needs a thread even when no device code is running.
constexpr ThreadKey idle_key = 0;

constexpr const char* monitor_help =
    "monitor finding          the last finding that stopped the program\n"
    "monitor address NUMBER   the block of the heap that an address lies in or near\n";

dpa::MappedAddress behind(const dpa::Window& window, u64 pointer) {
  return {window.key, pointer - window.bias, window.domain};
}

}  // namespace

gdb::Stop StoppedProcess::take_in(const Event& event) {
  gdb::Stop stop = event.stop;
  if (stop.is_end()) return stop;
  if (!stop.text.empty()) finding_ = stop.text;
  list();
  const auto named = event.thread ? known_.find(*event.thread) : known_.end();
  const auto running = std::ranges::find_if(
      shown_, [](const gdb::Thread& thread) { return thread.registers[isa::sp] != 0; });
  stop.thread = named != known_.end()     ? named->second.id
                : running != shown_.end() ? running->id
                                          : shown_.front().id;
  return stop;
}

void StoppedProcess::list() {
  std::vector<DeviceThread> threads =
      list_threads(process_, [&](dpa::Activation& activation, const UseThread& use) {
        controller_.hold(activation, use);
      });
  if (threads.empty()) {
    threads.push_back({{.name = "idle", .state = "no device code is running"}, idle_key});
    threads[0].registers[gdb::pc_register] = engine::exit_address;
  }
  std::map<ThreadKey, Known> known;
  shown_.clear();
  for (DeviceThread& thread : threads) {
    const auto earlier = known_.find(thread.key);
    thread.id = earlier != known_.end() ? earlier->second.id : ++last_id_;
    known[thread.key] = {thread.id, thread.activation, thread.activation};
    shown_.push_back(thread);
  }
  known_ = std::move(known);
}

std::optional<ThreadKey> StoppedProcess::key_for(gdb::ThreadId id) const {
  const auto found =
      std::ranges::find(known_, id, [](const auto& entry) { return entry.second.id; });
  return found == known_.end() ? std::nullopt : std::optional(found->first);
}

void StoppedProcess::set_register(gdb::ThreadId thread, size_t number, u64 value) {
  const std::optional<ThreadKey> key = key_for(thread);
  if (thread == gdb::every_thread || !key || !known_.at(*key).activation)
    fail(Status::bad_state, "the thread is not running");
  const bool is_pc = number == gdb::pc_register;
  if (number == isa::zero || (is_pc && (value == 0 || value % 2 != 0)))
    fail(Status::invalid_value, "the register cannot hold that");
  controller_.hold(*known_.at(*key).activation, [&](const dpa::HeldThread& held) {
    if (held.hart.pc == 0 || held.is_blocked || held.has_ended)
      fail(Status::bad_state, "the thread is not running");
    (is_pc ? held.hart.pc : held.hart.x.at(number)) = value;
  });
  std::ranges::find(shown_, thread, &gdb::Thread::id)->registers.at(number) = value;
}

std::string StoppedProcess::read(u64 address, u64 size) {
  const std::optional<dpa::Window> window = process_.windows().find(address);
  if (!window) return read_arena(process_.memory(), {address, size});
  const dpa::MappedAddress from = behind(*window, address);
  if (!window->contains(from.address)) return {};
  std::vector<u8> bytes(std::min(size, window->end() - from.address));
  if (process_.machine().mapped.read(from, bytes) != nullptr) return {};
  return {bytes.begin(), bytes.end()};
}

void StoppedProcess::write(u64 address, std::string_view bytes) {
  if (const std::optional<dpa::Window> window = process_.windows().find(address)) {
    const dpa::MappedAddress to = behind(*window, address);
    const std::vector<u8> data(bytes.begin(), bytes.end());
    if (!window->writable || !window->covers(to.address, data.size()) ||
        process_.machine().mapped.write(to, data) != nullptr) {
      fail(Status::not_permitted, "the window does not allow that");
    }
    return;
  }
  const engine::Memory& memory = process_.memory();
  if (!memory.allows(address, bytes.size(), engine::Access::write))
    fail(Status::not_permitted, "device code could not write there");
  for (const char byte : bytes) engine::store_racy<char>(address++ + memory.bias(), byte);
}

void StoppedProcess::set_point(const gdb::Point& point, bool inserted) {
  controller_.points().set(point, inserted);
}

std::string StoppedProcess::monitor(std::string_view command) {
  const std::vector<std::string_view> words = split(command, " \t");
  if (words.size() == 1 && words[0] == "finding")
    return finding_.empty() ? "no finding has stopped the program\n" : finding_;
  if (words.size() == 2 && words[0] == "address") return describe_address(words[1]);
  return monitor_help;
}

std::string StoppedProcess::describe_address(std::string_view text) const {
  const std::optional<u64> address = parse_size(text);
  if (!address) return fmt::format("'{}' is no number\n", printable(text));
  const std::optional<dpa::Allocation> block = process_.heap().find(*address);
  if (!block) return fmt::format("{:#x} is in or near no block of the heap\n", *address);
  using Use = dpa::Allocation::Use;
  Finding about{};
  about.add("block", fmt::format("{} bytes at {:#x}{}", block->size, block->address,
                                 block->use == Use::stack ? ", a stack" : ""));
  about.add("offset", std::to_string(static_cast<i64>(*address - block->address)));
  about.add("allocated", block->allocated).add("freed", block->freed.value_or(HostCall{}));
  controller_.surroundings().reporter.locate(about.details);
  return check::body_of(about, false);
}

void StoppedProcess::resume(std::span<const gdb::Action> actions) {
  Plan plan;
  for (const gdb::Action& action : actions) {
    if (action.thread == gdb::every_thread) {
      plan.others = action;
      break;
    }
    const std::optional<ThreadKey> key = key_for(action.thread);
    if (key && *key != idle_key) plan.chosen.emplace(*key, action);
  }
  // The idle thread stands for those to come.
  if (plan.chosen.empty() && !plan.others) plan.others = gdb::Action{};
  for (auto& [key, thread] : known_) thread.activation.reset();
  controller_.resume(std::move(plan));
}

}  // namespace softdpa::debug
