#include "dpa/instruments.h"

#include <algorithm>
#include <utility>

namespace softdpa::dpa {
namespace {

class ThreadObservers final : public ThreadObserver {
 public:
  void ran(const engine::Run& run) override {
    const u64 lowest = std::exchange(lowest_sp, ~u64{0});
    for (const auto& each : all) {
      each->lowest_sp = std::min(each->lowest_sp, lowest);
      each->ran(run);
    }
  }
  void accessed(u64 pc, u64 address, engine::Access access) override {
    for (const auto& each : all) each->note_access(pc, address, access);
  }
  std::optional<u64> cycles() override {
    for (const auto& each : all) {
      if (const std::optional<u64> reading = each->cycles()) return reading;
    }
    return std::nullopt;
  }
  void begin_slice(const engine::Hart& hart) override {
    for (const auto& each : all) each->begin_slice(hart);
  }
  void end_slice(std::optional<engine::Activity> activity) override {
    for (const auto& each : all) each->end_slice(activity);
  }
  void served() override {
    for (const auto& each : all) each->served();
  }

  std::vector<std::unique_ptr<ThreadObserver>> all;
};

class ProcessObservers final : public ProcessObserver {
 public:
  std::unique_ptr<ThreadObserver> observe(const Job& job) override {
    auto threads = std::make_unique<ThreadObservers>();
    for (const auto& each : all) threads->all.push_back(each->observe(job));
    return threads;
  }

  std::vector<std::unique_ptr<ProcessObserver>> all;
};

}  // namespace

std::unique_ptr<ProcessObserver> observe_with(const Instruments& instruments,
                                              const Process& process, std::string_view app_name) {
  if (instruments.empty()) return nullptr;
  if (instruments.size() == 1) return instruments.front()->observe(process, app_name);
  auto processes = std::make_unique<ProcessObservers>();
  for (const auto& each : instruments) processes->all.push_back(each->observe(process, app_name));
  return processes;
}

}  // namespace softdpa::dpa
