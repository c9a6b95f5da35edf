#include "dpa/window_cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "dpa/activation.h"
#include "dpa/diagnosis.h"

namespace softdpa::dpa {
namespace {

/// Loads from a line between two looks at whether the host has changed it.
constexpr u32 hits_between_looks = 256;

u64 byte_mask(u64 offset, u64 size) {
  return (size == 64 ? ~u64{0} : (u64{1} << size) - 1) << offset;
}

std::string describe_window(const Window& window) {
  return fmt::format("{} bytes at {:#x}", window.size, window.address);
}

}  // namespace

void WindowCache::execute(const isa::Instruction& instruction, engine::Hart& hart) {
  const isa::InstructionInfo& info = instruction.info();
  if (info.kind == isa::Kind::fence) return fence(instruction.imm);

  const u64 pointer = hart.fault.address;
  u64 value = 0;
  const std::span bytes(reinterpret_cast<u8*>(&value), info.size);
  u64 result = 0;
  if (info.kind != isa::Kind::store && info.kind != isa::Kind::conditional) {
    transfer(pointer, bytes, engine::Access::read, hart.pc);
    const int unused = 64 - 8 * info.size;
    const bool extends = info.is_signed || info.kind != isa::Kind::load;
    result = extends ? static_cast<u64>(static_cast<i64>(value << unused) >> unused) : value;
  }
  if (info.writes_memory()) {
    const u64 operand = hart.x[instruction.rs2];
    value = info.kind == isa::Kind::atomic ? info.result(value, operand) : operand;
    transfer(pointer, bytes, engine::Access::write, hart.pc);
  }
  if (instruction.rd != isa::zero) hart.x[instruction.rd] = result;
}

void WindowCache::fence(i32 bits) {
  if (isa::fence_writes_back(bits)) {
    // Oldest first, so that a flag stored after its data does not arrive before it.
    std::array<Line*, std::tuple_size_v<decltype(lines_)>> order{};
    std::ranges::transform(lines_, order.begin(), [](Line& line) { return &line; });
    std::ranges::sort(order, {}, &Line::last_use);
    for (Line* const line : order) write_back(*line);
  }
  if (isa::fence_invalidates(bits)) {
    for (Line& line : lines_) line.valid = line.dirty;
  }
}

void WindowCache::transfer(u64 pointer, std::span<u8> value, engine::Access access, u64 pc) {
  const Window window = window_for(pointer, value.size(), access);
  while (!value.empty()) {
    const u64 offset = pointer % line_size;
    const u64 size = std::min<u64>(value.size(), line_size - offset);
    const u64 wanted = byte_mask(offset, size);
    Line& line = line_for(pointer - offset, window);
    if (access == engine::Access::write) {
      std::copy_n(value.data(), size, &line.bytes[offset]);
      if (line.dirty == 0) line.store_pc = pc;
      line.valid |= wanted;
      line.dirty |= wanted;
    } else {
      (line.valid & wanted) == wanted ? watch_for_staleness(line, wanted) : fill(line);
      std::copy_n(&line.bytes[offset], size, value.data());
    }
    pointer += size;
    value = value.subspan(size);
  }
  if (Director* const director = owner_.process().machine().environment.director;
      director != nullptr && director->random().one_in(director->temperament().accesses_per_evict))
    evict(director->random());
}

void WindowCache::evict(Random& random) {
  // Lines are taken in turn, so those that were ever used come first.
  const auto used =
      std::ranges::count_if(lines_, [](const Line& line) { return line.last_use != 0; });
  Line& line = lines_[random.below(used)];
  write_back(line);
  line.valid = 0;
}

Window WindowCache::window_for(u64 pointer, u64 size, engine::Access access) const {
  const std::optional<Window> window = owner_.process().windows().find(pointer);
  const bool writing = access == engine::Access::write;
  const bool inside = window && window->covers(pointer - window->bias, size);
  if (inside && (window->writable || !writing)) return *window;

  const ApiWords& words = owner_.process().words();
  Finding finding{
      Rule::window_range,
      fmt::format("{}-byte {} by {} {}", size, writing ? "write" : "read", owner_.name(),
                  inside ? fmt::format("through a window onto a read-only {}", words.region)
                         : "outside its window")};
  if (window) {
    finding.add("address", fmt::format("{:#x}, at offset {} of the {}", pointer - window->bias,
                                       static_cast<i64>(pointer - window->bias - window->address),
                                       words.region));
    finding.add(std::string(words.region), describe_window(*window));
  }
  finding.advice = inside ? fmt::format("give the {} {}", words.region, words.write_access)
                          : "register a larger range, or mend the index or length";
  throw DeviceError(finding);
}

WindowCache::Line& WindowCache::line_for(u64 pointer, const Window& window) {
  auto* line = std::ranges::find(lines_, pointer, &Line::pointer);
  if (line == lines_.end()) {
    line = std::ranges::min_element(lines_, {}, &Line::last_use);
    write_back(*line);
    *line = {.pointer = pointer, .window = window};
  }
  line->last_use = ++uses_;
  return *line;
}

WindowCache::LineBytes WindowCache::fetch(const Line& line) const {
  const Window& window = line.window;
  const u64 start = line.pointer - window.bias;
  const u64 first = std::max(start, window.address);
  const u64 end = std::min(start + line_size, window.end());
  LineBytes bytes{};
  if (const nic::Refusal refusal = owner_.process().machine().mapped.read(
          {window.key, first, window.domain}, std::span(bytes).subspan(first - start, end - first)))
    refuse("read", window, refusal);
  return bytes;
}

void WindowCache::fill(Line& line) const {
  const LineBytes fresh = fetch(line);
  for (u64 index = 0; index < line_size; ++index) {
    if ((line.dirty >> index & 1) == 0) line.bytes[index] = fresh[index];
  }
  line.valid = ~u64{0};
  line.hits = 0;
  line.seen_stale = false;
}

void WindowCache::write_back(Line& line) const {
  while (line.dirty != 0) {
    const int offset = std::countr_zero(line.dirty);
    const int size = std::countr_one(line.dirty >> offset);
    line.dirty &= ~byte_mask(offset, size);
    const MappedAddress to{line.window.key, line.pointer - line.window.bias + offset,
                           line.window.domain};
    if (const nic::Refusal refusal = owner_.process().machine().mapped.write(
            to, std::span(line.bytes).subspan(offset, size)))
      refuse("write back", line.window, refusal);
  }
}

void WindowCache::watch_for_staleness(Line& line, u64 wanted) const {
  if (++line.hits % hits_between_looks != 0) return;
  const LineBytes fresh = fetch(line);
  bool stale = false;
  for (u64 index = 0; index < line_size; ++index)
    stale |= ((wanted & ~line.dirty) >> index & 1) != 0 && fresh[index] != line.bytes[index];
  if (!stale || !std::exchange(line.seen_stale, true)) return;
  owner_.warn(
      Finding{Rule::window_stale,
              fmt::format("{} keeps reading its cached copy of a word that the host has changed",
                          owner_.name()),
              {},
              "call __dpa_thread_window_read_inv before each read that must be fresh"}
          .add("address",
               fmt::format("{:#x}", line.pointer - line.window.bias + std::countr_zero(wanted))));
}

void WindowCache::refuse(const char* action, const Window& window, nic::Refusal refusal) const {
  const bool gone = !owner_.process().machine().mapped.find(window.key);
  const std::string region(owner_.process().words().region);
  throw DeviceError(
      Finding{Rule::window_range,
              fmt::format("{} cannot {} through a window: {}", owner_.name(), action,
                          gone ? "its " + region + " was stopped or destroyed" : refusal),
              {},
              "keep the " + region + " and its memory for as long as device code uses the window"}
          .add(region, describe_window(window)));
}

void WindowCache::report_dirty() const {
  const auto* const line =
      std::ranges::find_if(lines_, [](const Line& each) { return each.dirty != 0; });
  Process& process = owner_.process();
  if (line == lines_.end() || !process.is_first(Rule::window_writeback, line->store_pc)) return;
  Finding finding{Rule::window_writeback,
                  fmt::format("{} ended with stores through a window that the host will not see",
                              owner_.name()),
                  {},
                  "call __dpa_thread_window_writeback after the stores"};
  add_code_place(finding, process, "stored", line->store_pc);
  finding.add("address", fmt::format("{:#x}", line->pointer - line->window.bias +
                                                  std::countr_zero(line->dirty)));
  process.machine().environment.findings.raise(finding);
}

}  // namespace softdpa::dpa
