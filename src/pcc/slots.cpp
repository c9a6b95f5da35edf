#include "pcc/slots.h"

#include <algorithm>
#include <cstring>

namespace softdpa::pcc {
namespace {

/// A card's arrays have a fixed size, so programs get away with using more than they declared.
constexpr size_t least_words = 64;
constexpr u64 max_text = 220;

template <class T>
std::vector<T> read_array(const Guest& guest, u64 address, u32 count) {
  std::vector<T> values(count);
  const u64 size = sizeof(T) * count;
  if (count != 0)
    std::memcpy(values.data(), guest.access(address, size, engine::Access::read), size);
  return values;
}

std::string read_description(const Guest& guest, u64 address, u32 size) {
  return guest.read_text(address, std::min<u64>(size, max_text));
}

}  // namespace

Slots::Slots(Guest& guest) : guest_(guest) {
  const Slot unset{.parameters = allocate(0), .counters = allocate(0)};
  for (u32 port = 0; port < max_ports; ++port) {
    for (u32 slot = 0; slot < slot_count; ++slot) {
      slots_[port][slot] = unset;
      publish(port, slot);
    }
  }
  guest_.state().unset = guest_.state().slots[0][0];
}

std::span<u32> Slots::allocate(size_t words) {
  blocks_.push_back(std::make_unique<dpa::LibraryBlock>(
      guest_.process(), sizeof(u32) * std::max(words, least_words)));
  return {reinterpret_cast<u32*>(blocks_.back()->bytes()), words};
}

u64 Slots::address_of(const u32* words) const {
  return reinterpret_cast<u64>(words) - guest_.process()->memory().bias();
}

void Slots::publish(u32 port, u32 slot) {
  const Slot& own = at(port, slot);
  guest_.state().slots[port][slot] = {
      .params = address_of(own.parameters.data()),
      .counters = own.counting ? address_of(own.counters.data()) : 0,
      .params_num = static_cast<u32>(own.parameters.size()),
      .counters_num = static_cast<u32>(own.counters.size()),
      .algo_index = own.index};
}

u8 Slots::first_enabled(u32 port) const {
  u8 slot = 0;
  while (slot < internal_slot && !at(port, slot).enabled) ++slot;
  return slot;
}

void Slots::set_counting(u32 port, u32 slot, bool on) {
  at(port, slot).counting = on;
  publish(port, slot);
}

Algorithm* Slots::algorithm(u32 index) {
  const auto found = algorithms_.find(index);
  return found == algorithms_.end() ? nullptr : &found->second;
}

Item* Slots::item(std::vector<Item> Algorithm::* list) {
  Algorithm* const owner = algorithm(guest_.word_argument(0));
  const u32 id = guest_.word_argument(1);
  return owner != nullptr && id < (owner->*list).size() ? &(owner->*list)[id] : nullptr;
}

bool Slots::init_metadata() {
  const u32 index = guest_.word_argument(0);
  const u32 parameters = guest_.word_argument(2);
  const u32 counters = guest_.word_argument(3);
  if (index > DOCA_PCC_DEV_ALGO_INDEX_INTERNAL || algorithms_.contains(index) ||
      guest_.argument(1) == 0 || std::max(parameters, counters) > SOFTDPA_PCC_MAX_ITEMS)
    return false;
  const auto given = read_array<doca_pcc_dev_algo_meta_data>(guest_, guest_.argument(1), 1)[0];
  algorithms_[index] = {given.algo_id,
                        given.algo_major_version,
                        given.algo_minor_version,
                        read_description(guest_, given.algo_desc_addr, given.algo_desc_size),
                        std::vector<Item>(parameters),
                        std::vector<Item>(counters)};
  return true;
}

bool Slots::init_parameter() {
  Item* const parameter = item(&Algorithm::parameters);
  if (parameter == nullptr) return false;
  *parameter = {.text = read_description(guest_, guest_.argument(7), guest_.word_argument(6)),
                .initial = guest_.word_argument(2),
                .min = guest_.word_argument(4),
                .max = guest_.word_argument(3),
                .permissions = guest_.word_argument(5)};
  return true;
}

bool Slots::init_counter() {
  Item* const counter = item(&Algorithm::counters);
  if (counter == nullptr) return false;
  *counter = {.text = read_description(guest_, guest_.argument(5), guest_.word_argument(4)),
              .max = guest_.word_argument(2),
              .permissions = guest_.word_argument(3)};
  return true;
}

bool Slots::set_counter_type() {
  return item(&Algorithm::counters) != nullptr && guest_.word_argument(2) <= 2;
}

bool Slots::init_slot() {
  const u32 port = guest_.word_argument(0);
  const u32 number = guest_.word_argument(1);
  const Algorithm* const chosen = algorithm(guest_.word_argument(2));
  if (port >= max_ports || number >= slot_count || chosen == nullptr) return false;
  Slot& slot = at(port, number);
  if (slot.algorithm != chosen) {
    slot.parameters = allocate(chosen->parameters.size());
    slot.counters = allocate(chosen->counters.size());
  }
  slot.algorithm = chosen;
  slot.index = guest_.word_argument(2);
  slot.enabled = guest_.word_argument(3) != 0;
  std::ranges::transform(chosen->parameters, slot.parameters.begin(), &Item::initial);
  std::ranges::fill(slot.counters, 0);
  slot.unstored.clear();
  publish(port, number);
  return true;
}

bool Slots::init_histogram() {
  const u32 port = guest_.word_argument(0);
  const u32 id = guest_.word_argument(3);
  const u32 bins = guest_.word_argument(5);
  const u32 mode = guest_.word_argument(6);
  if (port >= max_ports || guest_.word_argument(1) != DOCA_PCC_DEV_TARGET_APP_RP ||
      id >= DOCA_PCC_DEV_MAX_NUM_HISTOGRAMS || guest_.argument(4) == 0 || bins == 0 ||
      bins > DOCA_PCC_DEV_HISTOGRAM_MAX_BINS || mode > DOCA_PCC_DEV_HISTOGRAM_MODE_FREE ||
      guest_.argument(8) == 0)
    return false;
  const std::vector<u32> edges = read_array<u32>(guest_, guest_.argument(4), bins + 1);
  if (std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end()) return false;
  std::string text = guest_.read_text(guest_.argument(7), max_text);
  u8* const handle = guest_.access(guest_.argument(8), sizeof(u64), engine::Access::write);

  Histogram& histogram = histograms_[{port, id}];
  auto* data = histogram.data;
  if (data == nullptr)
    data = reinterpret_cast<softdpa_pcc_histogram*>(allocate(sizeof *data / sizeof(u32)).data());
  *data = {.bins = bins};
  histogram = {std::move(text), guest_.word_argument(2), mode, bins, data};
  std::ranges::copy(edges, data->edges);
  const u64 address = address_of(&data->enabled);
  std::memcpy(handle, &address, sizeof address);
  return true;
}

bool Slots::register_histograms() {
  Algorithm* const owner = algorithm(guest_.word_argument(0));
  const u32 count = guest_.word_argument(2);
  if (owner == nullptr || count > DOCA_PCC_DEV_MAX_NUM_HISTOGRAMS) return false;
  std::vector<u32> ids = read_array<u32>(guest_, guest_.argument(1), count);
  if (std::ranges::any_of(ids, [](u32 id) { return id >= DOCA_PCC_DEV_MAX_NUM_HISTOGRAMS; }))
    return false;
  owner->histograms = std::move(ids);
  return true;
}

}  // namespace softdpa::pcc
