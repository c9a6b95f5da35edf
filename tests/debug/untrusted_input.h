// What must hold of a gdb session whatever bytes it is sent. The seeded tests and the fuzzer share
// it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <set>

#include "base/status.h"
#include "gdb/session.h"

namespace softdpa::test {

inline void require_of_session(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "a gdb session broke a rule: %s\n", what);
  std::abort();
}

/// Two threads and a page of memory. It aborts if it is used against the rules of gdb::Target.
class ToyTarget final : public gdb::Target {
 public:
  static constexpr u64 base = 0x1000;

  std::span<const gdb::Thread> threads() override {
    require_stopped();
    return all;
  }
  void set_register(gdb::ThreadId thread, size_t number, u64 value) override {
    require_stopped();
    require_of_session(thread - 1 < all.size() && number <= gdb::pc_register, "a register exists");
    all[thread - 1].registers[number] = value;
  }
  std::string read(u64 address, u64 size) override {
    require_stopped();
    require_of_session(size <= gdb::max_payload, "a read is bounded");
    return address - base < memory.size() ? memory.substr(address - base, size) : "";
  }
  void write(u64 address, std::string_view bytes) override {
    if (read(address, bytes.size()).size() != bytes.size()) fail(Status::not_permitted, "outside");
    memory.replace(address - base, bytes.size(), bytes);
  }
  void set_point(const gdb::Point& point, bool inserted) override {
    require_stopped();
    require_of_session(point.kind <= gdb::Point::Kind::access, "a point has a kind");
    if (inserted) points.insert(point);
    if (!inserted) points.erase(point);
  }
  std::string monitor(std::string_view command) override { return std::string(command); }
  void resume(std::span<const gdb::Action> actions) override {
    require_stopped();
    require_of_session(!actions.empty(), "something is resumed");
    resumed.assign(actions.begin(), actions.end());
    runs = true;
  }
  void interrupt() override { require_of_session(runs, "only what runs is interrupted"); }
  void kill() override { require_stopped(); }

  std::vector<gdb::Thread> all{{1, "one", "running"}, {2, "<two & \"2\">", "asleep"}};
  std::string memory = std::string(4 * KiB, '\0');
  std::set<gdb::Point> points;
  std::vector<gdb::Action> resumed;
  bool runs = false;

 private:
  void require_stopped() const { require_of_session(!runs, "the target is stopped"); }
};

/// The payloads in a session's output, which must be nothing but sound packets and single marks.
inline std::vector<std::string> payloads_of(std::string_view output) {
  gdb::PacketReader reader;
  std::vector<std::string> payloads;
  for (const char byte : output) {
    const std::optional<gdb::Input> input = reader.take(byte);
    using enum gdb::Input::Kind;
    require_of_session(!input || (input->kind != corrupt && input->kind != noise), "sound output");
    if (input && input->kind == packet) payloads.push_back(input->payload);
  }
  return payloads;
}

/// The input is sent as it is, and then line by line as the payloads of sound packets.
inline void check_gdb_input(std::string_view input) {
  ToyTarget raw_target;
  payloads_of(gdb::Session(raw_target, {.thread = 1}, false).receive(input));

  ToyTarget target;
  gdb::Session session(target, {.thread = 1}, true);
  while (!input.empty() && !session.is_over()) {
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(line.size() + 1, input.size()));
    const bool was_running = session.is_running();
    const size_t answers = payloads_of(session.receive(gdb::frame(line))).size();
    require_of_session(session.is_running() == target.runs, "both agree on whether it runs");
    require_of_session(answers != 0 || session.is_running() != was_running || session.is_over() ||
                           line.size() > gdb::max_payload,
                       "a packet is answered");
    if (!session.is_running() || input.size() % 4 == 0) continue;
    target.runs = false;
    const auto kind = static_cast<gdb::Stop::Kind>(input.size() % 16 == 1 ? 3 : input.size() % 3);
    payloads_of(session.report({.kind = kind, .thread = 2, .text = std::string(line)}));
  }
}

}  // namespace softdpa::test
