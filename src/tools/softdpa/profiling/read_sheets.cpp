#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "base/mapped_file.h"
#include "base/status.h"
#include "isa/debug_info.h"
#include "isa/image.h"
#include "profile.h"
#include "profile/sheet_format.h"

namespace softdpa::profile {
namespace {

/// A device program, which many sheets may be of.
class Symbols : Pinned {
 public:
  explicit Symbols(std::string_view bytes) : elf_(std::string(bytes)), debug_info_(elf_) {}

  std::string_view bytes() const { return elf_.bytes(); }

  isa::Instruction instruction_at(u64 pc) const {
    const std::string_view code = elf_.bytes_at(pc);
    return isa::decode({reinterpret_cast<const u8*>(code.data()), code.size()});
  }

  /// Outermost first. The thunk that unpacks a kernel's arguments is left out, unless it is all.
  const std::vector<Place>& places_at(u64 pc) {
    const auto [found, is_new] = places_.try_emplace(pc);
    std::vector<Place>& places = found->second;
    if (!is_new) return places;
    for (const SourceFrame& frame : debug_info_.source_frames(pc)) {
      if (!frame.function.starts_with(isa::thunk_prefix)) {
        places.push_back({{frame.function, frame.file}, frame.line});
      } else if (places.empty()) {
        places.push_back({{frame.function.substr(isa::thunk_prefix.size()) + " (entry)", {}}});
      }
    }
    std::ranges::reverse(places);
    return places;
  }

 private:
  isa::DeviceElf elf_;
  isa::DebugInfo debug_info_;
  std::map<u64, std::vector<Place>> places_;
};

Figures figures_of(const isa::Instruction& instruction, u64 count, const sheet::Events& events) {
  const isa::InstructionInfo& info = instruction.info();
  const bool reads = info.accesses_memory() && info.kind != isa::Kind::store &&
                     info.kind != isa::Kind::conditional;
  Figures figures{.instructions = count,
                  .library_calls = instruction.opcode == isa::Opcode::ecall ? count : 0,
                  .bytes_read = reads ? count * info.size : 0,
                  .bytes_written = info.writes_memory() ? count * info.size : 0,
                  .window_bytes_read = events[Event::window_load] * info.size,
                  .window_bytes_written = events[Event::window_store] * info.size,
                  .events = events};
  const auto spend = [&](const Cost& cost, u64 times) {
    figures.ticks[cost.cause] += static_cast<double>(times) * cost.alone;
    figures.busy[cost.unit] += static_cast<double>(times) * cost.busy;
  };
  spend(cost_of(instruction.opcode, info.kind), count);
  for (size_t event = 0; event < events.size(); ++event) spend(event_costs[event], events[event]);
  return figures;
}

using EntryMap = std::map<std::tuple<std::string, std::string, u64>, Entry>;

/// The program that wrote a sheet may have scribbled on it, or may still be running.
class SheetReader {
 public:
  explicit SheetReader(std::span<const u8> bytes) : bytes_(bytes) {}

  void add_to(EntryMap& entries, std::vector<std::unique_ptr<Symbols>>& programs) {
    if (bytes_.empty() || read<u64>(0) == 0) return;  // Its process ended as it made it.
    const auto header = read<sheet::Header>(0);
    if (header.magic != sheet::magic)
      fail(Status::unsupported_version, "it is from another version of softdpa");
    const std::string app(text(sizeof header, header.name_bytes));
    const std::string_view elf = text(sizeof header + header.name_bytes, header.elf_bytes);
    const auto known = std::ranges::find(programs, elf, &Symbols::bytes);
    symbols_ = known != programs.end()
                   ? known->get()
                   : programs.emplace_back(std::make_unique<Symbols>(elf)).get();
    for (sheet::Offset offset = header.entries; offset != 0;) {
      const auto stored = read_once<sheet::Entry>(offset);
      const std::string name = symbols_->places_at(stored.function).front().function.name;
      Entry& entry = entries[{app, name, stored.ranks}];
      entry.app = app;
      entry.name = name;
      add_entry(stored, entry);
      offset = stored.next;
    }
  }

 private:
  /// A node, and the line that it is at.
  struct Spot {
    Node* node;
    u32 line;
  };

  std::string_view text(u64 offset, u64 size) const {
    require(offset <= bytes_.size() && size <= bytes_.size() - offset);
    return {reinterpret_cast<const char*>(bytes_.data()) + offset, size};
  }

  template <class Record>
  Record read(u64 offset) const {
    Record record;
    text(offset, sizeof record).copy(reinterpret_cast<char*>(&record), sizeof record);
    return record;
  }

  template <class Record>
  Record read_once(u64 offset) {
    require(seen_.insert(offset).second);
    return read<Record>(offset);
  }

  static void require(bool condition) {
    if (!condition) fail(Status::invalid_value, "it is damaged");
  }

  void add_entry(const sheet::Entry& stored, Entry& entry) {
    entry.threads = stored.ranks;
    entry.activations += stored.activations;
    entry.longest_ticks = std::max(entry.longest_ticks, stored.longest);
    entry.waiting_instructions += stored.waiting;
    for (size_t unit = 0; unit < entry.queued.size(); ++unit)
      entry.queued[unit] += stored.queued[unit];
    add_calls(stored.calls, {&entry.root, 0}, 0);
    for (const auto& [callee, count] : std::exchange(recursions_, {})) {
      if (const auto node = nodes_.find(callee); node != nodes_.end())
        node->second->recursive_calls += count;
    }
  }

  void add_calls(sheet::Offset offset, Spot caller, size_t depth) {
    require(depth <= isa::stack_bytes / 8);
    while (offset != 0) {
      const auto call = read_once<sheet::Call>(offset);
      if (call.is_recursive != 0) {
        recursions_[call.callee] += call.count;
      } else {
        add_context(call, caller, depth);
      }
      offset = call.next;
    }
  }

  void add_context(const sheet::Call& call, Spot caller, size_t depth) {
    const auto context = read_once<sheet::Context>(call.callee);
    text(call.callee + sizeof context, context.slots * sizeof(sheet::Cell));
    const Function& function = symbols_->places_at(context.address).front().function;
    Node& node = caller.node->callees[{function, caller.line}];
    node.calls += call.count;
    nodes_[call.callee] = &node;

    std::vector<i64> counts(context.slots + u64{2});
    for (u64 slot = 0; slot < context.slots; ++slot) {
      const auto cell =
          read<sheet::Cell>(call.callee + sizeof context + slot * sizeof(sheet::Cell));
      // A process that is killed may have counted the end of a run, and not its start.
      const i64 count = std::max<i64>(counts[slot] + static_cast<u64>(cell.change), 0);
      const u64 pc = context.address + 2 * slot;
      if (count != 0 || cell.events != 0) {
        const isa::Instruction instruction = symbols_->instruction_at(pc);
        counts[slot + instruction.length / 2] += static_cast<u64>(count);
        Figures figures =
            figures_of(instruction, count,
                       cell.events != 0 ? read<sheet::Events>(cell.events) : sheet::Events{});
        figures.stack_bytes = context.deepest;
        const Spot spot = descend(caller, pc);
        spot.node->lines[spot.line] += figures;
      }
      if (cell.calls != 0) add_calls(cell.calls, descend(caller, pc), depth + 1);
    }
  }

  /// Through the function at `pc`, and what is inlined there.
  Spot descend(Spot spot, u64 pc) {
    for (const Place& place : symbols_->places_at(pc))
      spot = {&spot.node->callees[{place.function, spot.line}], place.line};
    return spot;
  }

  std::span<const u8> bytes_;
  Symbols* symbols_ = nullptr;
  std::set<u64> seen_;
  std::map<sheet::Offset, Node*> nodes_;     ///< By context.
  std::map<sheet::Offset, u64> recursions_;  ///< The same.
};

}  // namespace

std::vector<Entry> read_sheets(std::span<const std::filesystem::path> sheets) {
  EntryMap entries;
  std::vector<std::unique_ptr<Symbols>> programs;
  for (const std::filesystem::path& path : sheets) {
    try {
      SheetReader(MappedFile(path).bytes()).add_to(entries, programs);
    } catch (const Error& error) {
      fmt::print(stderr, "softdpa: a part of the profile is left out: {}\n", error.what());
    }
  }
  std::vector<Entry> list;
  for (auto& [key, entry] : entries) {
    for (auto& [place, node] : entry.root.callees) {
      // A kernel that was inlined into its thunk is called all the same.
      if (place.function.name == entry.name && node.calls == 0) node.calls = entry.activations;
    }
    list.push_back(std::move(entry));
  }
  return list;
}

}  // namespace softdpa::profile
