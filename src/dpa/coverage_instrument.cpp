#include <unistd.h>

#include <cstdio>
#include <map>

#include "base/spool.h"
#include "base/status.h"
#include "coverage/counts.h"
#include "dpa/process.h"
#include "dpa/watch_instruments.h"

namespace softdpa::dpa {
namespace {

struct CoveredThread final : ThreadObserver {
  explicit CoveredThread(const coverage::CountWriter* given) : counts(given) {}
  void ran(const engine::Run& run) override {
    if (counts != nullptr) counts->count(run.start, run.end);
  }

  const coverage::CountWriter* const counts;
};

struct CoveredProcess final : ProcessObserver {
  explicit CoveredProcess(const coverage::CountWriter* given) : counts(given) {}
  std::unique_ptr<ThreadObserver> observe(const Job& /*job*/) override {
    return std::make_unique<CoveredThread>(counts);
  }

  const coverage::CountWriter* const counts;  ///< Null if they have no file.
};

class CoverageInstrument final : public Instrument {
 public:
  explicit CoverageInstrument(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::unique_ptr<ProcessObserver> observe(const Process& process,
                                           std::string_view /*app_name*/) override {
    const Program& program = process.program();
    const std::lock_guard lock(mutex_);
    std::optional<coverage::CountWriter>& counts = programs_[std::string(program.elf().bytes())];
    try {
      if (!counts) counts.emplace(add_part(folder_), program.elf(), program.engine().code().end());
    } catch (const Error& error) {  // A process may outlive the run, and so the folder.
      std::fprintf(stderr, "softdpa: process %d has no coverage: %s\n", getpid(), error.what());
    }
    return std::make_unique<CoveredProcess>(counts ? &*counts : nullptr);
  }

 private:
  const std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, std::optional<coverage::CountWriter>> programs_;  ///< By the ELF file.
};

}  // namespace

std::unique_ptr<Instrument> make_coverage_instrument(std::filesystem::path folder) {
  return std::make_unique<CoverageInstrument>(std::move(folder));
}

}  // namespace softdpa::dpa
