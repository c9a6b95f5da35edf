// The profile of a run: a tree of calls for each place where threads start.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "profile/costs.h"

namespace softdpa::profile {

struct Figures {
  u64 instructions = 0;
  u64 library_calls = 0;
  u64 bytes_read = 0;  ///< These two include the next two.
  u64 bytes_written = 0;
  u64 window_bytes_read = 0;
  u64 window_bytes_written = 0;
  u64 stack_bytes = 0;  ///< The most that was in use. It is no sum.

  // Estimates.
  Each<Event, u64> events{};
  Each<Cause, double> ticks{};
  Each<Unit, double> busy{};

  Figures& operator+=(const Figures& other);
  u64 cycles() const;
  u64 cycles(Cause cause) const;
  u64 l1_misses() const;
  Cause main_cause() const;
};

struct Function {
  std::string name;
  std::string file;  ///< Empty without debug information.

  auto operator<=>(const Function&) const = default;
};

struct Place {
  Function function;
  u32 line = 0;

  auto operator<=>(const Place&) const = default;
};

/// A function as one chain of calls reaches it. Inlined calls are in the tree too.
struct Node {
  u64 calls = 0;  ///< None if it is inlined.
  u64 recursive_calls = 0;
  std::map<u32, Figures> lines;
  /// By the callee, and the line of ours that calls it.
  std::map<Place, Node> callees;
  Figures self;
  Figures total;
};

struct Entry {
  std::string app;
  std::string name;
  u64 threads = 1;  ///< That are launched together.
  u64 activations = 0;
  u64 longest_ticks = 0;
  u64 waiting_instructions = 0;
  Each<Unit, double> queued{};
  Node root;
};

struct FunctionRow {
  Function function;
  u64 calls = 0;
  Figures self;
  Figures total;
};

struct LineRow {
  Place place;
  Figures self;
};

enum class Measure { cycles, instructions };

u64 measure_of(const Figures& figures, Measure measure);

/// Each list has the greatest first.
struct Profile {
  Measure measure = Measure::cycles;
  std::vector<Entry> entries;
  std::vector<FunctionRow> functions;
  std::vector<LineRow> lines;
  Figures total;
};

/// Adds up sheets (profile/sheet_format.h). One that is damaged is named on stderr, and left.
std::vector<Entry> read_sheets(std::span<const std::filesystem::path> sheets);
Profile summarise(std::vector<Entry> entries, Measure measure);

struct CauseWords {
  std::string_view key;
  std::string_view text;
  std::string_view advice;
  std::string_view colour;
};
const CauseWords& words_for(Cause cause);

/// With `top` rows of functions and of lines.
std::string as_table(const Profile& profile, size_t top);
std::string as_json(const Profile& profile);
std::string as_flame_graph(const Profile& profile);
std::string as_callgrind(const Profile& profile, std::string_view command);

/// `text`, with U+FFFD for whatever is not UTF-8.
std::string well_formed(const std::string& text);

}  // namespace softdpa::profile
