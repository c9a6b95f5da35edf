#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "engine/engine.h"

namespace softdpa::test {

/// How a run on one of our engines ended.
struct GuestRun {
  engine::Stop stop;
  engine::Hart hart;
  std::string output;  ///< What guest_main says it wrote, if it returned.
  std::string block;   ///< The heap block, as it was left.
};

/// A bare device program that defines guest_main; see guests/start.S.
class Guest {
 public:
  /// The address and size of a heap block that guest_main gets in a0 and a1, on our engines only.
  static constexpr u64 block_size = 1001;

  /// `name` says by its ending whether the source is C or assembly.
  Guest(const std::string& name, std::string_view source,
        const std::vector<std::string>& flags = {});

  /// Runs in quanta of `quantum` instructions, until it stops or has executed `limit`.
  GuestRun run(const char* engine, i64 quantum = 100'000, u64 limit = 1'000'000'000) const;
  std::string run_on_qemu() const;

  /// Hands `use` a thread that is about to enter guest_main.
  void with_thread(
      const char* engine,
      const std::function<void(const engine::Engine&, engine::Memory&, engine::Hart&)>& use,
      bool observed = false) const;

  const isa::DeviceElf& elf() const { return *elf_; }

 private:
  TempDir folder_;
  std::unique_ptr<isa::DeviceElf> elf_;
};

/// The engines that this host has.
std::vector<const char*> engines();

/// Expects each engine to give qemu's output after the same number of instructions. `describe`
/// names what an 8-byte word of the output is the result of.
void expect_agreement(const Guest& guest,
                      const std::function<std::string(size_t word)>& describe = {});

/// Runs on from every fault at the next instruction, and expects the engines to stop at the same
/// places, with the same count, registers and heap.
void expect_same_history(const Guest& guest, size_t least_stops);

}  // namespace softdpa::test
