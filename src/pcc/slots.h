// The algorithms that a reaction point describes, and their instances on each port.
#pragma once

#include <map>

#include "pcc/guest.h"

namespace softdpa::pcc {

/// A parameter or a counter. One that the program counted and never described has no text.
struct Item {
  std::string text;  ///< "NAME, what it is".
  u32 initial = 0;
  u32 min = 0;
  u32 max = 0;
  u32 permissions = 0;  ///< 0 read-only, 1 writable, 2 read and clear.

  std::string_view name() const { return std::string_view(text).substr(0, text.find(',')); }
};

struct Algorithm {
  u32 id = 0;
  u32 major = 0;
  u32 minor = 0;
  std::string text;
  std::vector<Item> parameters;
  std::vector<Item> counters;
  std::vector<u32> histograms;
};

struct Slot {
  const Algorithm* algorithm = nullptr;  ///< Null if the slot was never set.
  u32 index = DOCA_PCC_DEV_ALGO_INDEX_INTERNAL;
  bool enabled = false;
  bool counting = true;
  bool tracing = false;
  /// These two lie in the program's memory, and it may change them.
  std::span<u32> parameters;
  std::span<u32> counters;
  /// By ID, the values that the program accepted and did not store. PPCC reads those back.
  std::map<u32, u32> unstored;
};

struct Histogram {
  std::string text;
  u32 group = 0;  ///< The counter group through which PPCC reads it.
  u32 mode = 0;
  u32 bins = 0;
  softdpa_pcc_histogram* data = nullptr;  ///< In the program's memory.

  std::span<u32> edges() const { return {data->edges, bins + 1}; }
  std::span<u32> counts() const { return {data->counts, bins}; }
};

class Slots : Pinned {
 public:
  explicit Slots(Guest& guest);

  /// `port` is below max_ports, and `slot` below slot_count.
  Slot& at(u32 port, u32 slot) { return slots_.at(port).at(slot); }
  const Slot& at(u32 port, u32 slot) const { return slots_.at(port).at(slot); }
  /// What a new flow that negotiates gets: the lowest enabled slot, or else internal_slot.
  u8 first_enabled(u32 port) const;
  void set_counting(u32 port, u32 slot, bool on);
  /// The guest's address of what a Slot points to.
  u64 address_of(const u32* words) const;

  /// By port and ID.
  const std::map<std::pair<u32, u32>, Histogram>& histograms() const { return histograms_; }
  std::map<std::pair<u32, u32>, Histogram>& histograms() { return histograms_; }

  // The library's calls. Each reads the guest's arguments, and gives false to refuse them.

  bool init_metadata();
  bool init_parameter();
  bool init_counter();
  bool init_slot();
  bool set_counter_type();
  bool init_histogram();
  bool register_histograms();

 private:
  Algorithm* algorithm(u32 index);
  Item* item(std::vector<Item> Algorithm::* list);
  std::span<u32> allocate(size_t words);
  void publish(u32 port, u32 slot);

  Guest& guest_;
  std::vector<std::unique_ptr<dpa::LibraryBlock>> blocks_;
  std::map<u32, Algorithm> algorithms_;
  std::array<std::array<Slot, slot_count>, max_ports> slots_;
  std::map<std::pair<u32, u32>, Histogram> histograms_;
};

}  // namespace softdpa::pcc
