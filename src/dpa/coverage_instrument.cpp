#include <map>

#include "base/spool.h"
#include "coverage/counts.h"
#include "dpa/process.h"
#include "dpa/watch_instruments.h"

namespace softdpa::dpa {
namespace {

struct CoveredThread final : ThreadObserver {
  explicit CoveredThread(const coverage::CountWriter& given) : counts(given) {}
  void ran(const engine::Run& run) override { counts.count(run.start, run.end); }

  const coverage::CountWriter& counts;
};

struct CoveredProcess final : ProcessObserver {
  explicit CoveredProcess(const coverage::CountWriter& given) : counts(given) {}
  std::unique_ptr<ThreadObserver> observe(const Job& /*job*/) override {
    return std::make_unique<CoveredThread>(counts);
  }

  const coverage::CountWriter& counts;
};

class CoverageInstrument final : public Instrument {
 public:
  explicit CoverageInstrument(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::unique_ptr<ProcessObserver> observe(const Process& process,
                                           std::string_view /*app_name*/) override {
    const Program& program = process.program();
    const std::lock_guard lock(mutex_);
    std::optional<coverage::CountWriter>& counts = programs_[std::string(program.elf().bytes())];
    if (!counts) counts.emplace(add_part(folder_), program.elf(), program.engine().code().end());
    return std::make_unique<CoveredProcess>(*counts);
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
