// The server's side of gdb's remote protocol, with no I/O: the owner brings gdb's bytes and the
// target's stops, and sends what it is given.
#pragma once

#include "gdb/packets.h"
#include "gdb/target.h"

namespace softdpa::gdb {

class Session : Pinned {
 public:
  /// The target is stopped, for the reason `first`. When gdb quits, it kills a target that
  /// `was_launched` for it, and detaches from any other.
  Session(Target& target, Stop first, bool was_launched);

  std::string receive(std::string_view bytes);
  /// Only while is_running().
  std::string report(Stop stop);

  bool is_running() const { return is_running_; }
  /// gdb has detached, or the peer is no gdb.
  bool is_over() const { return is_over_; }

 private:
  /// Nothing if the answer is a later stop. Empty if the packet is unknown.
  using Answer = std::optional<std::string>;

  void take(const Input& input);
  void send(std::string_view payload);
  void print(std::string_view text);
  Answer answer(std::string_view packet);
  Answer answer_named(std::string_view packet);
  Answer answer_about_target(char letter, std::string_view rest);
  std::string stop_reply() const;

  const Thread& find_thread(ThreadId id) const;
  std::string read_registers(std::string_view number) const;
  void write_registers(size_t first, std::string_view digits);
  std::string read_memory(std::string_view range) const;
  void write_memory(std::string_view text, bool in_hex);
  Answer set_point(std::string_view text, bool inserted);
  Answer resume(std::string_view actions);
  std::string thread_list() const;

  Target& target_;
  const bool was_launched_;
  PacketReader reader_;
  Stop stop_;
  ThreadId selected_;  ///< For registers.
  bool acknowledges_ = true;
  bool is_running_ = false;
  bool is_over_ = false;
  std::string last_packet_;
  std::string output_;
};

}  // namespace softdpa::gdb
