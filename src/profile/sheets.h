#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/log.h"
#include "base/mapped_file.h"
#include "isa/elf.h"
#include "profile/sheet_format.h"

namespace softdpa::profile {

/// One host thread writes to it at a time.
class Sheet : Pinned {
 public:
  /// It has room until `room` bytes are added, and takes `reserve` more after that. If there is no
  /// file to be had, that is logged and the counts go nowhere.
  Sheet(std::string_view app_name, std::string_view elf, u64 room, u64 reserve, Log& log);

  bool has_room() const { return header().used <= limit_; }

  template <class Record>
  Record& at(sheet::Offset offset) const {
    return *reinterpret_cast<Record*>(bytes_ + offset);
  }
  sheet::Offset offset_of(const void* record) const {
    return static_cast<const u8*>(record) - bytes_;
  }
  /// Zeroed bytes.
  sheet::Offset add(u64 size);

  sheet::Entry& entry(u64 function, u32 ranks);

 private:
  sheet::Header& header() const { return at<sheet::Header>(0); }

  std::optional<MappedFile> file_;
  std::vector<u8> stand_in_;
  u8* bytes_ = nullptr;
  u64 limit_;
  std::map<std::pair<u64, u32>, sheet::Offset> entries_;
};

/// The sheets of one DPA process: as many as slices ever ran at once. Safe from any thread.
class Sheets : Pinned {
 public:
  Sheets(std::string_view app_name, const isa::DeviceElf& elf, u64 code_bytes, Log& log);

  /// One that has room.
  std::unique_ptr<Sheet> take();
  void give_back(std::unique_ptr<Sheet> sheet);

 private:
  const std::string app_name_;
  const isa::DeviceElf& elf_;
  const u64 reserve_;
  Log& log_;
  std::mutex mutex_;
  u64 room_;  ///< Of the next sheet.
  std::vector<std::unique_ptr<Sheet>> spare_;
};

}  // namespace softdpa::profile
