#include "debug/core_file.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/status.h"
#include "debug/arena.h"

namespace softdpa::debug {
namespace {

constexpr u32 core_version = 1;
/// The heap is under 2 GiB, so with gaps this wide there are fewer segments than ELF can count.
constexpr u64 joined_gap = 64 * KiB;
constexpr u64 core_page = 4 * KiB;

/// Linux's elf_prstatus.
struct ThreadNote {
  std::array<i32, 3> signal_info;
  i32 signal;
  std::array<u64, 2> signal_masks;
  std::array<i32, 4> process_ids;  ///< The first is the thread's.
  std::array<u64, 8> times;
  std::array<u64, 32> registers;  ///< With the pc in place of x0.
  u64 has_floating_point;
};
static_assert(sizeof(ThreadNote) == 376 && offsetof(ThreadNote, registers) == 112);

template <class T>
void append_plain(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
void append_note(std::string& notes, std::string_view owner, u32 type, const T& body) {
  append_plain(notes, Elf64_Nhdr{static_cast<u32>(owner.size() + 1), sizeof body, type});
  notes += owner;
  notes.resize(align_up(notes.size() + 1, 4));
  append_plain(notes, body);
}

std::string core_notes(std::span<const gdb::Thread> threads, gdb::Signal signal) {
  std::string notes;
  for (const gdb::Thread& thread : threads) {
    ThreadNote note{.signal = static_cast<i32>(signal),
                    .process_ids = {static_cast<i32>(thread.id)}};
    std::copy_n(thread.registers.begin(), note.registers.size(), note.registers.begin());
    note.registers[0] = thread.registers[gdb::pc_register];
    append_note(notes, "CORE", NT_PRSTATUS, note);
  }
  constexpr u32 version_note = 0x53445041;  // "SDPA"
  append_note(notes, "softdpa", version_note, core_version);
  return notes;
}

std::string core_headers(const CoreContents& contents, const std::string& notes) {
  const auto count = static_cast<u16>(contents.ranges.size() + 1);
  std::string bytes;
  append_plain(bytes, Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                                             ELFDATA2LSB, EV_CURRENT},
                                 .e_type = ET_CORE,
                                 .e_machine = EM_RISCV,
                                 .e_version = EV_CURRENT,
                                 .e_phoff = sizeof(Elf64_Ehdr),
                                 .e_ehsize = sizeof(Elf64_Ehdr),
                                 .e_phentsize = sizeof(Elf64_Phdr),
                                 .e_phnum = count});
  u64 offset = sizeof(Elf64_Ehdr) + count * sizeof(Elf64_Phdr);
  append_plain(
      bytes,
      Elf64_Phdr{.p_type = PT_NOTE, .p_offset = offset, .p_filesz = notes.size(), .p_align = 4});
  offset += notes.size();
  for (const isa::AddressRange& range : contents.ranges) {
    append_plain(bytes, Elf64_Phdr{PT_LOAD, PF_R | PF_W, offset, range.address, 0, range.size,
                                   range.size, 1});
    offset += range.size;
  }
  return bytes + notes;
}

}  // namespace

CoreContents choose_contents(const dpa::Process& process, u64 limit) {
  std::vector<isa::AddressRange> chosen;
  std::vector<isa::AddressRange> others;
  for (const isa::Segment& segment : process.program().elf().segments()) {
    if (segment.writable) others.push_back(segment);
  }
  for (const dpa::Allocation& block : process.heap().live_blocks())
    (block.use == dpa::Allocation::Use::stack ? chosen : others).push_back(block);
  std::ranges::sort(others, {}, &isa::AddressRange::size);

  CoreContents contents;
  for (const isa::AddressRange& range : others) {
    if (range.size > limit) {
      contents.bytes_left_out += range.size;
    } else if (range.size != 0) {
      limit -= range.size;
      chosen.push_back(range);
    }
  }
  std::ranges::sort(chosen, {}, &isa::AddressRange::address);
  for (const isa::AddressRange& range : chosen) {
    if (!contents.ranges.empty() && range.address - contents.ranges.back().end() < joined_gap) {
      contents.ranges.back().size = range.end() - contents.ranges.back().address;
    } else {
      contents.ranges.push_back(range);
    }
  }
  return contents;
}

void write_core(const Fd& file, std::string_view name, const engine::Memory& memory,
                const CoreContents& contents, std::span<const gdb::Thread> threads,
                gdb::Signal signal) {
  const std::string what = fmt::format("cannot write {}", name);
  const std::string headers = core_headers(contents, core_notes(threads, signal));
  write_all(file.get(), name, headers);
  off_t offset = headers.size();
  for (const isa::AddressRange& range : contents.ranges) {
    for (u64 done = 0; done < range.size; done += core_page) {
      const std::string page =
          copy_of(memory, {range.address + done, std::min(core_page, range.size - done)});
      if (page.front() != 0 || std::memcmp(page.data(), page.data() + 1, page.size() - 1) != 0) {
        if (lseek(file.get(), offset, SEEK_SET) < 0) fail_errno(what);
        write_all(file.get(), name, page);
      }
      offset += page.size();
    }
  }
  if (ftruncate(file.get(), offset) != 0) fail_errno(what);
}

}  // namespace softdpa::debug
