#include "profile/sheets.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/spool.h"
#include "base/status.h"

namespace softdpa::profile {
namespace {

constexpr u64 first_room = 256 * KiB;
constexpr u64 most_room = 256 * MiB;

}  // namespace

Sheet::Sheet(std::string_view app_name, std::string_view elf, u64 room, u64 reserve, Log& log) {
  const u64 preamble = align_up(sizeof(sheet::Header) + app_name.size() + elf.size(), 8);
  limit_ = preamble + room;
  try {
    const std::optional<std::filesystem::path> folder = Spool::inherited(sheet::spool_kind);
    if (!folder) fail(Status::bad_config, "this process was not started by `softdpa profile`");
    bytes_ = file_.emplace(add_part(*folder), limit_ + reserve).bytes().data();
    if (!file_->reserve(0, limit_ + reserve)) fail(Status::no_memory, "the disk is full");
  } catch (const Error& error) {
    log.write(LogLevel::warning, "the profile of app {} is lost: {}", app_name, error.what());
    stand_in_.resize(limit_ + reserve);
    bytes_ = stand_in_.data();
  }
  std::ranges::copy(elf, std::ranges::copy(app_name, bytes_ + sizeof(sheet::Header)).out);
  header() = {0, static_cast<u32>(app_name.size()), static_cast<u32>(elf.size()), 0,
              static_cast<u32>(preamble)};
  std::atomic_signal_fence(std::memory_order_release);
  header().magic = sheet::magic;
}

sheet::Offset Sheet::add(u64 size) {
  return std::exchange(header().used, header().used + size);
}

sheet::Entry& Sheet::entry(u64 function, u32 ranks) {
  sheet::Offset& offset = entries_[{function, ranks}];
  if (offset == 0) {
    offset = add(sizeof(sheet::Entry));
    at<sheet::Entry>(offset) = {.next = header().entries, .function = function, .ranks = ranks};
    std::atomic_signal_fence(std::memory_order_release);
    header().entries = offset;
  }
  return at<sheet::Entry>(offset);
}

// A thread that changes sheets adds its whole chain of calls, with each function once at most.
Sheets::Sheets(std::string_view app_name, const isa::DeviceElf& elf, u64 code_bytes, Log& log)
    : app_name_(app_name),
      elf_(elf),
      reserve_(code_bytes * sizeof(sheet::Cell) + 128 * KiB),
      log_(log),
      room_(first_room + reserve_) {}

std::unique_ptr<Sheet> Sheets::take() {
  const std::lock_guard lock(mutex_);
  if (spare_.empty())
    return std::make_unique<Sheet>(app_name_, elf_.bytes(), room_, reserve_, log_);
  std::unique_ptr<Sheet> sheet = std::move(spare_.back());
  spare_.pop_back();
  return sheet;
}

void Sheets::give_back(std::unique_ptr<Sheet> sheet) {
  const std::lock_guard lock(mutex_);
  if (sheet->has_room()) {
    spare_.push_back(std::move(sheet));
  } else if (room_ < most_room) {
    room_ *= 2;
  }
}

}  // namespace softdpa::profile
