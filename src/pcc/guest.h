// A PCC program in either role. Its handlers run to their end on the caller's thread, one at a
// time, so it has no threads, no locks and no clock but the machine's. The live NIC and the
// simulator drive the same code.
#pragma once

#include <softdpa/pcc_dev_state.h>

#include <span>
#include <unordered_map>

#include "dpa/library_block.h"
#include "pcc/event.h"

namespace softdpa::pcc {

enum class Role { reaction, notification };

struct Trace {
  u32 format = 0;
  u32 rank = 0;
  std::array<u64, 5> arguments{};
};

/// The NIC and the host, as a program sees them.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  /// In bits a second. 0 for a port that does not exist.
  virtual u64 port_speed(u32 port) const = 0;
  virtual u64 sent_bytes(u32 port) const = 0;
  virtual u64 received_bytes(u32 port) const = 0;

  virtual void print(u32 rank, std::string_view text) = 0;
  virtual void trace(const Trace& /*record*/) {}
  virtual void flush_traces() {}
  /// After the finding was raised. `registers` is the thread that failed.
  virtual void crashed(const Finding& /*finding*/, const engine::Hart& /*registers*/) {}
};

class Guest;
/// The host's side of a library call that traps. It may throw a DeviceError.
using Service = u64 (*)(Guest& guest);

/// Those that both roles have, or null.
Service find_common_service(std::string_view name);

class Guest : Pinned {
 public:
  virtual ~Guest();

  /// A fault is raised as a finding, and nothing runs after it.
  bool has_crashed() const { return crashed_; }

  /// Tells the program that the port's speed has changed.
  void port_changed(u32 port);

  struct Reply {
    u32 status = 0;
    std::vector<u8> bytes;
  };
  /// Fails with not_supported if the program has no mailbox handler, and with driver if it crashes.
  Reply mail(std::span<const u8> request, u32 max_request, u32 max_response);

  // For services.

  u64 argument(int index) const;
  u32 word_argument(int index) const { return static_cast<u32>(argument(index)); }
  /// A pointer to guest memory. Throws a DeviceError if the access is not allowed.
  u8* access(u64 address, u64 size, engine::Access access) const;
  /// Up to a NUL, or `limit` bytes.
  std::string read_text(u64 address, u64 limit) const;
  const std::shared_ptr<dpa::Process>& process() const { return process_; }
  softdpa_pcc_state& state() { return *state_; }

 protected:
  /// `threads` is how many handle events. `own_service` gives the role's own, or null.
  Guest(dpa::Machine& machine, const isa::Image& image, Surroundings& surroundings, u32 threads,
        Service (*own_service)(std::string_view name));

  struct Handler {
    const char* name = nullptr;
    u64 address = 0;  ///< 0 if the program lacks it.
  };
  Handler find_handler(const char* name) const;
  /// Fails with invalid_value if the program lacks it.
  Handler need_handler(const char* name, std::string_view role) const;

  /// Gives its result, or nothing if the program has crashed.
  std::optional<u64> call(const Handler& handler, std::initializer_list<u64> arguments);
  /// The calling convention extends the sign of a 32-bit argument, even an unsigned one.
  static u64 as_argument(u32 word) { return static_cast<i32>(word); }
  u64 retired() const { return hart_.retired; }
  /// Moves on to the next thread.
  void next_rank() { state_->rank = rank_ = rank_ + 1 == threads_ ? 0 : rank_ + 1; }
  /// Ends initialisation. Fails with driver if the program has crashed.
  void announce_ports();
  /// Raises a finding about a handler, the first time that it is given this rule.
  void warn_once(const Handler& handler, Finding finding);
  /// Adds what the role knows about a bad address.
  virtual void explain(Finding& /*finding*/, u64 /*address*/) const {}

 private:
  friend struct CommonServices;

  void publish_ports();
  /// Acts on any stop but a return. False if the program has crashed.
  bool resume(engine::Stop stop);
  void serve();
  void crash(Finding finding);

  Surroundings& surroundings_;
  const std::shared_ptr<dpa::Process> process_;
  const std::string app_name_;
  const u32 threads_;
  softdpa_pcc_state unlinked_state_{};  ///< For a program that calls nothing that reads it.
  softdpa_pcc_state* state_ = &unlinked_state_;
  std::unordered_map<u64, std::pair<std::string_view, Service>> services_;
  engine::Hart hart_;
  u64 stack_top_ = 0;
  const char* running_ = "";
  u32 rank_ = 0;
  bool crashed_ = false;

  std::vector<u32> sampled_ids_;
  std::optional<u64> samples_;  ///< Where their values go.
};

}  // namespace softdpa::pcc
