// What gdb debugs, as its protocol sees it. All threads stop together.
#pragma once

#include <array>
#include <compare>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace softdpa::gdb {

/// Counts from 1.
using ThreadId = u64;
inline constexpr ThreadId every_thread = 0;

/// x0 to x31, and then the pc.
using Registers = std::array<u64, 33>;
inline constexpr size_t pc_register = 32;

/// gdb's numbers, which for these are Linux's too.
enum class Signal : u8 {
  none = 0,
  interrupt = 2,
  illegal = 4,
  trap = 5,
  abort = 6,
  segmentation = 11,
  alarm = 14,
};

struct Thread {
  ThreadId id = 0;
  std::string name;
  std::string state;
  Registers registers{};
};

/// A breakpoint or a watchpoint.
struct Point {
  /// In the order of the protocol's numbers.
  enum class Kind : u8 { software, hardware, write, read, access };

  Kind kind = Kind::software;
  u64 address = 0;
  u64 size = 0;

  bool watches() const { return kind >= Kind::write; }
  auto operator<=>(const Point&) const = default;
};

/// A thread does the first that names it, and stays where it is if none does.
struct Action {
  ThreadId thread = every_thread;
  bool steps = false;
  bool takes_signal = false;
};

struct Stop {
  enum class Kind {
    signal,
    watchpoint,  ///< The thread has yet to make the access.
    none_left,   ///< All the threads that were resumed have ended.
    exited,
    terminated,
  };

  Kind kind = Kind::signal;
  Signal signal = Signal::trap;
  ThreadId thread = every_thread;
  Point point;
  std::string text;  ///< For gdb's console.

  bool is_end() const { return kind == Kind::exited || kind == Kind::terminated; }
};

/// All but interrupt() are called only while it is stopped. They refuse with an Error.
class Target {
 public:
  /// Never empty.
  virtual std::span<const Thread> threads() = 0;
  virtual void set_register(ThreadId thread, size_t number, u64 value) = 0;
  /// As many of the bytes as can be read.
  virtual std::string read(u64 address, u64 size) = 0;
  virtual void write(u64 address, std::string_view bytes) = 0;
  virtual void set_point(const Point& point, bool inserted) = 0;
  /// Carries out `monitor COMMAND`, and gives its output.
  virtual std::string monitor(std::string_view command) = 0;

  virtual void resume(std::span<const Action> actions) = 0;
  virtual void interrupt() = 0;
  virtual void kill() = 0;

 protected:
  ~Target() = default;
};

}  // namespace softdpa::gdb
